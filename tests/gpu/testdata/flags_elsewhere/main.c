// This file reads the exception flags, so only the other's kernel for integers is launched.
// check: kernels
#include <fenv.h>
#include <stdio.h>

void squares(double *, int), count(int *, int);

static double x[300] = {[200] = 1e200};
static int a[300];

int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  squares(x, 300), count(a, 300);
  printf("%d %d\n", fetestexcept(FE_OVERFLOW) != 0, a[299]);
}
