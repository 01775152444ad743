// A program that looks at the exception flags must not see those of idle lanes.
// flags: -fweft-disable=polyhedral
#include <fenv.h>

#include "loops.h"

KERNEL void potentials(double *out, const double *x, int n) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i) sum += 1 / sqrt(fabs(x[i] - x[j]));
    out[i] = sum;
  }
}

KERNEL void horner(double *out, const double *x, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: outer loop vectorised
    double sum = 0;
    for (int j = 0; j < m; j++) sum = sum * x[i] + x[j];
    out[i] = sum;
  }
}

// Nor those of a step that an iteration skips, were its recurrence done afterwards.
KERNEL double skips_a_division(int n, const double *x) {
  double s = 1;
  for (int i = 0; i < n; i++) {
    double v = exp(-x[i]) + sin(x[i]) + 2;
    if (x[i] > 3) s = s / v + s / (v + 9) / cos(v) + 1;
  }
  return s;
}

int main(void) {
  int n = hide(203);
  double *x = doubles(n), *out = doubles(n);
  feclearexcept(FE_ALL_EXCEPT);
  SHOW(potentials(out, x, n), out, n);
  printf("%d\n", fetestexcept(FE_DIVBYZERO));
  SHOW(horner(out, x, n, hide(20)), out, n);
  feclearexcept(FE_ALL_EXCEPT);
  SHOW(*out = skips_a_division(n, x), out, 1);
  printf("%d\n", fetestexcept(FE_DIVBYZERO));
}
