// Every allocator tells how large its block is, and a header's declaration shows that a name is the library's.
// check: parallel
#include "loops.h"

#include <malloc.h>

// The keys have no bound, so a task's copy of the bins is as large as their block.
KERNEL int by_malloc(const int *key, int n, long size) {
  int *bins = malloc(size);
  memset(bins, 0, size);
  for (int i = 0; i < n; i++) bins[key[i]]++; // remark: a reduction into
  int result = bins[3] + 7 * bins[999];
  return free(bins), result;
}

KERNEL int by_aligned_alloc(const int *key, int n, long size) {
  int *bins = aligned_alloc(64, size);
  memset(bins, 0, size);
  for (int i = 0; i < n; i++) bins[key[i]]++; // remark: a reduction into
  int result = bins[3] + 7 * bins[999];
  return free(bins), result;
}

KERNEL int by_memalign(const int *key, int n, long size) {
  int *bins = memalign(64, size);
  memset(bins, 0, size);
  for (int i = 0; i < n; i++) bins[key[i]]++; // remark: a reduction into
  int result = bins[3] + 7 * bins[999];
  return free(bins), result;
}

KERNEL void bessel(double *x, int n) {
  for (int i = 0; i < n; i++) x[i] = y1(x[i] + 1); // remark: runs in parallel
}

int main(void) {
  int n = hide(20000), *key = ints(n);
  double *x = doubles(n);
  printf("%d %d %d\n", by_malloc(key, n, hide(4096)), by_aligned_alloc(key, n, hide(4096)), by_memalign(key, n, hide(4096)));
  SHOW(bessel(x, n), x, n);
}
