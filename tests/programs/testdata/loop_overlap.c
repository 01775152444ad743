// Arguments that overlap by every small amount, and rows that run into each other.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void shift(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) to[i] = (from[i] * 3 + 1) % 1000; // remark: run-time checks
}

static void step(int *restrict to, const int *restrict from) { *to = (*from * 5 + 2) % 1000; }

KERNEL void restricted_per_call(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) step(to + i, from + i); // remark: run-time checks
}

KERNEL void pitched(int *a, int rows, int columns, int pitch) {
  for (int i = 0; i < rows; i++) // remark: run-time checks
    for (int j = 0; j < columns; j++) a[i * pitch + j] = (a[i * pitch + j] * 7 + i) % 1000;
}

KERNEL void reverse(int *a, int n) {
  for (int i = 0; i < n / 2; i++) { // remark: runs in parallel
    int t = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = t;
  }
}

KERNEL void flip(int *to, const int *from, int rows, int columns) {
  for (int i = 0; i < rows; i++) // remark: run-time checks
    memmove(to + i * columns, from + (rows - 1 - i) * columns, columns * sizeof *to);
}

KERNEL void prefix(int *a, int n) {
  for (int i = 1; i < n; i++) a[i] = (a[i] + a[i - 1]) % 1000; // missed: is read as 'a[i - 1]' by the next iteration
}

KERNEL void gather(int *to, const int *from, const int *index, int n) {
  for (int i = 0; i < n; i++) to[i] = from[index[i]]; // missed: declare 'to' as restrict
}

int main(void) {
  enum { SIZE = 2000 };
  int *a = ints(SIZE), n = hide(200);
  static const int distances[] = {-201, -200, -199, -1, 1, 199, 200, 201};
  for (int k = 0; k < 8; k++) {
    int *other = a + 500 + distances[k];
    SHOW(shift(a + 500, other, n), a, SIZE);
    SHOW(restricted_per_call(a + 500, other, n), a, SIZE);
    SHOW(flip(a + 500, other, n / 10, hide(10)), a, SIZE);
  }
  for (int pitch = -11; pitch <= 11; pitch++) SHOW(pitched(a + 1000, n / 4, hide(10), pitch), a, SIZE);
  SHOW(reverse(a, n), a, SIZE);
  SHOW(reverse(a, n + 1), a, SIZE);
  SHOW(prefix(a, n), a, SIZE);
  SHOW(gather(a, a, ints(n), n), a, SIZE);
}
