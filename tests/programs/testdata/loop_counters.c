// Every way of counting, with trips from none to many and indices that wrap.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void down(int *a, size_t n) {
  for (size_t i = n; i-- > 0;) a[i] += i; // remark: runs in parallel
}

KERNEL void walk(int *p, const int *end, const int *q) {
  while (p != end) *p++ = *q++ + 1; // remark: run-time checks
}

KERNEL void at_least_once(int *a, int n) {
  int i = 0;
  do a[i] += 3; // remark: runs in parallel
  while (++i < n);
}

KERNEL int strided(int *a, int n, int stride) {
  int i;
  for (i = 0; i < n; i++) a[i * stride] += i; // remark: run-time checks
  return i;
}

KERNEL int stepping(int *a, int n, int step) {
  int i;
  for (i = 1; i <= n; i += step) a[i] ^= i; // remark: run-time checks
  return i;
}

KERNEL void wrapping(int *a, unsigned char first, int n) {
  for (unsigned char c = first; n-- > 0; c++) a[c] = (a[c] * 3 + n) % 1000; // remark: run-time checks
}

KERNEL void through_zero(int *a, unsigned from, unsigned to) {
  for (unsigned i = from; i != to; i++) a[i + 100] += i; // remark: run-time checks
}

KERNEL void halves(int *a, int n) {
  for (int i = 0; i < n; i++) a[i / 2] = i; // missed: may write the same 'a[i / 2]'
}

KERNEL int search(const int *a, int n) {
  int i = 0;
  for (; i < n; i++) // remark: ahead of an early exit
    if (a[i] == 7) break;
  return i;
}

int main(void) {
  enum { SIZE = 2000 };
  int *a = ints(SIZE), *b = ints(SIZE);
  static const int sizes[] = {0, 1, 2, 3, 77, 300};
  for (int k = 0; k < 6; k++) {
    int n = hide(sizes[k]);
    SHOW(down(a, n), a, SIZE);
    SHOW(walk(a, a + n, b), a, SIZE);
    SHOW(walk(a + 1, a + 1 + n, a), a, SIZE);
    SHOW(at_least_once(a, n - 1), a, SIZE);
    for (int stride = -3; stride <= 3; stride++) SHOW(printf("%d ", strided(a + 1000, n, stride)), a, SIZE);
    for (int step = 1; step <= 7; step += 3) SHOW(printf("%d ", stepping(a, n, step)), a, SIZE);
    SHOW(wrapping(a, hide(3), n), a, SIZE);
    SHOW(through_zero(a, hide(-50), n), a, SIZE);
    SHOW(through_zero(a, hide(0), n), a, SIZE);
    SHOW(halves(a, n), a, SIZE);
    printf("%d\n", search(a, n));
  }
}
