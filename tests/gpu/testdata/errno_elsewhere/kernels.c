#include <math.h>

__attribute__((noinline)) static double root(double x) { return sqrt(x); }

void roots(double *restrict out, const double *x, int n) {
  for (int i = 0; i < n; i++) out[i] = root(x[i]); // remark: runs on the GPU
}

void remainders(float *restrict out, const double *x, int n) {
  for (int i = 0; i < n; i++) out[i] = fmodf(5, (float)x[i]); // remark: runs on the GPU
}

void scaled(double *restrict out, const double *x, int n) {
  for (int i = 0; i < n; i++) out[i] = ldexp(x[i], 10 * i); // missed: may set errno
}
