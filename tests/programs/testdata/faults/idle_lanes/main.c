#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
enum { N = 77, M = 20000 };
void newton(float *, const float *, int);
void lower(int n, double (*)[n], const double (*)[n], const double (*)[n]);
double shrink(const double *, int, double);
static float x[M], out[M];
static double a[N][N], b[N][N], c[N][N], factors[M];
static const int serious = FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID;
static void report(double result) {
  printf("%a %d\n", result, fetestexcept(serious));
  feclearexcept(FE_ALL_EXCEPT);
}
int main(void) {
  for (int i = 0; i < M; i++) x[i] = i % 13 == 0 ? 1e30f : i % 5, factors[i] = i % 3 ? -1 : 1;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++) a[i][k] = ldexp(1.1, 13 * (N - i)), b[k][i] = ldexp(1.3, 13 * i);
  for (int trapping = 0; trapping < 2; trapping++) {
    feclearexcept(FE_ALL_EXCEPT);
    if (trapping) feenableexcept(serious);
    newton(out, x, M), report(out[M - 2]);
    lower(N, c, a, b), report(c[N - 1][3] + c[5][5]);
    report(shrink(factors, M, 3));
  }
}
