// The checks read sizes and pointers before the loop does. They must not fault where it would not,
// nor trust what it overwrites.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void own_bound(int *a, const int *n) {
  for (int i = 0; i < *n; i++) a[i] = 9; // remark: run-time checks
}

KERNEL void pointer_set_first(int **slots, int **slot, int *target, int *out, int n) {
  for (int i = 0; i < n; i++) {
    slots[i] = target;
    out[i + **slot] = i;
  }
}

KERNEL void divisor_set_first(int *a, const int *divisor, int *out, int n) {
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    out[i + 10 / *divisor] = i;
  }
}

KERNEL void bound_cleared_first(int *a, const int *bound, double *const *out, int n) {
  for (int i = 0; i < n; i++) {
    a[i] = 0;
    for (int j = 0; j < *bound; j++) (*out)[i * n + j] = j;
  }
}

KERNEL void guarded(int *out, const int *offset, int divisor, int n, int wanted) {
  for (int i = 0; i < n; i++)
    if (wanted) out[i + *offset + 100 / divisor] = i;
}

KERNEL void inner_never_runs(double *const *out, int n, int m) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < m; j++) (*out)[i * m + j] = j;
}

int main(void) {
  enum { SIZE = 400 };
  int *a = ints(SIZE), *out = ints(SIZE), n = hide(100), zero = hide(0);
  void *null = (void *)(intptr_t)zero;
  a[5] = n;
  SHOW(own_bound(a, a + 5), a, SIZE);
  SHOW(own_bound(a, &n), a, SIZE);
  int **slots = memset(bytes(n * sizeof *slots), 0, n * sizeof *slots);
  SHOW(pointer_set_first(slots, slots, &zero, out, n), out, SIZE);
  a[0] = zero;
  SHOW(divisor_set_first(a, a, out, n), out, SIZE);
  a[0] = 5;
  SHOW(bound_cleared_first(a, a, null, n), a, SIZE);
  SHOW(guarded(out, null, zero, n, zero), out, SIZE);
  inner_never_runs(null, n, zero);
}
