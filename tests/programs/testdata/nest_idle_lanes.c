// The lanes of a vector that have no iteration must raise no exception that the program can see.
#include <fenv.h>

#include "loops.h"

KERNEL void pairs(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < n; k++) c[i][j] += 1 / (a[i][k] - a[j][k]);
}

KERNEL void ratios(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] = (a[i][k] + a[k][j]) / c[i][j];
}

static void show_flags(void) { printf("flags %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID)); }

int main(void) {
  int n = hide(43);
  double *c = doubles(n * n), *a = doubles(n * n);
  SHOW(pairs(n, (void *)c, (void *)a), c, n * n);
  show_flags();
  SHOW(ratios(n, (void *)c, (void *)a), c, n * n);
  show_flags();
}
