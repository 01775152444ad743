#include <math.h>
double hi(double a, double b) { return fmax(a, b); }
