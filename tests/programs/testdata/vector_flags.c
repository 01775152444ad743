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

int main(void) {
  int n = hide(203);
  double *x = doubles(n), *out = doubles(n);
  feclearexcept(FE_ALL_EXCEPT);
  SHOW(potentials(out, x, n), out, n);
  printf("%d\n", fetestexcept(FE_DIVBYZERO));
  SHOW(horner(out, x, n, hide(20)), out, n);
}
