#include <math.h>
int storage; extern int level __attribute__((alias("storage")));
int get(void) { return storage; }
double work(double x) { return sin(x); }
