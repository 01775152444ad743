// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"
#include <math.h>

static const double weights[2] = {0.25, 0.75};
static double scale = 2;

static double weigh(double *p, int i) {
  volatile double own[2] = {p[0], p[1]};
  return sqrt(own[i]) * weights[i];
}
static double scaled(double *p) { return *p * scale; }
static double deep(double **rows) { return **rows; }
static double deeper(double **rows) { return **rows; }
static double noisy(double *p) { return puts("called"); }
__attribute__((weak)) double replaceable(double *p) { return 1; }

int main(void) {
  double *a = calloc(4, sizeof *a), *libc = libc_pointer(), **good = malloc(8), **bad = malloc(8);
  *good = a, *bad = libc;
  int i = opaque(1);
  KERNEL(a[1] = 4; a[2] = weigh(a, i)); // REMARK: 0 unmarked
  KERNEL(a[3] = weigh(libc, i));        // REMARK: 1 unmarked
  KERNEL(a[3] += scaled(a + 1));        // REMARK: 1 unmarked
  KERNEL(a[3] += deep(good));           // REMARK: 0 unmarked
  KERNEL(a[3] += deeper(bad));          // REMARK: 1 unmarked
  KERNEL(noisy(a));                     // REMARK: 1 unmarked
  KERNEL(replaceable(0));               // REMARK: 1 unmarked
  printf("%g %g\n", a[2], a[3]);
}
// CHECK-LABEL: @weigh(ptr noundef %p
// CHECK: alloca
// CHECK-LABEL: define internal double @scaled
