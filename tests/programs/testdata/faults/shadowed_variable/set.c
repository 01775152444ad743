#include <math.h>
int level;
void set(int x) { level = x; }
double work(double x) { return sin(x); }
