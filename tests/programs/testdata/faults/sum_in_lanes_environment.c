// Lanes would divide where the loop does not, and a product that is logged with its sign rounds the other way.
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000 };
double x[N], y[N];

__attribute__((noinline)) double inverses(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] > 0 ? 1 / x[i] : 0;
  return sum;
}

__attribute__((noinline)) double remainder_of(double sum, const double *x, int n) {
  for (int i = 0; i < n; i++) sum -= x[i] * x[i + 1];
  return sum;
}

int main(void) {
  volatile int n = N - 1;
  x[5] = 2;
  double sum = inverses(x, n);
  printf("%a %d\n", sum, fetestexcept(FE_DIVBYZERO));
  for (int i = 0; i < N; i++) y[i] = drand48();
  fesetround(FE_UPWARD);
  sum = remainder_of(1, y, n);
  fesetround(FE_TONEAREST);
  printf("%a\n", sum);
}
