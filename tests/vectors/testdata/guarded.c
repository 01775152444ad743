// With masked stores, LLVM would divide by the zeros too.
#include "../../programs/testdata/show.h"

#include <fenv.h>

static double a[4096], b[4096];

APART void guarded(int n, const double *restrict by, double *restrict out) {
  for (int i = 0; i < n; i++)
    if (by[i] != 0) out[i] = (out[i] + 1) / by[i];
}

int main(void) {
  volatile int n = 4096;
  for (volatile int i = 0; i < n; i++) b[i] = i % 3;
#ifdef TRAP // as a library might, where weft cannot see it
  unsigned mode = 0x1d80;
  __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
#endif
  guarded(n, b, a);
#ifdef READ_FLAGS
  printf("%d\n", fetestexcept(FE_DIVBYZERO));
#endif
  SHOW(a);
}
