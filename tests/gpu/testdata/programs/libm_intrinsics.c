// Without errno the calls of libm become intrinsics, and only those with one right answer go to the device.
// flags: -fno-math-errno
// check: kernels
#include "../gpu.h"

KERNEL static double wave(double x) { return cos(x); }

KERNEL void inexact(double *x, int n) {
  for (int i = 0; i < n; i++) x[i] = pow(x[i], 1.7); // missed: 'pow', whose last bit may differ
}

KERNEL void in_callee(double *x, int n) {
  for (int i = 0; i < n; i++) x[i] = wave(x[i]); // missed: 'cos', whose last bit may differ
}

KERNEL void zeros(double *restrict x, const int *a, int n) {
  for (int i = 0; i < n; i++) x[i] = fmin((a[i] - 500) * 0.0, x[i] * 0); // missed: a zero of the other sign
}

KERNEL void exact(double *x, int n) {
  for (int i = 0; i < n; i++) x[i] = fmin(sqrt(x[i]), 3) + fmod(x[i], 0.7) + pow(x[i], 2) + ldexp(x[i], i & 7); // remark: runs on the GPU
}

int main(void) {
  int n = hide(500), *a = ints(n);
  double *x = doubles(n);
  SHOW(exact(x, n), x, n);
  SHOW(inexact(x, n), x, n);
  SHOW(in_callee(x, n), x, n);
  zeros(x, a, n);
  printf("%d\n", x[7] == 0);
}
