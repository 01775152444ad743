// Loops in which one iteration writes what all of them read. The pivot does change.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void paths(unsigned *d, int n) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) // remark: its pivot // remark: runs in parallel
      for (int j = 0; j < n; j++) // remark: its pivot
        d[i * n + j] += d[i * n + k] ^ d[k * n + j] >> 1;
}

KERNEL void row_paths(int **d, size_t n) {
  for (size_t k = 0; k < n; k++)
    for (size_t i = 0; i < n; i++) // remark: its pivot // remark: runs in parallel
      for (size_t j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = (d[i][k] + d[k][j]) / 2;
}

KERNEL void eliminate(double **a, int n, int k) {
  for (int i = 0; i < n; i++) // remark: its pivot // remark: runs in parallel
    if (i != k)
      for (int j = 0; j < n; j++) a[i][j] -= a[i][k] * a[k][j] / 4096;
  for (int j = 0; j < n; j++) // remark: its pivot
    if (j != k) a[k][j] -= a[k][k] / 64;
}

// The pivot may lie outside the loop, and need not exist if that is empty.
KERNEL double scale(double *a, int from, int to, int k) {
  double last = 0;
  for (int i = to - 1; i >= from; i--) // remark: its pivot
    last = a[i] = a[i] / a[k] + 1;
  return last;
}

KERNEL void by_first(unsigned *a, unsigned n) {
  for (unsigned i = 0; i < n; i++) // remark: its pivot
    a[i] += a[0];
}

KERNEL void narrow(unsigned *a, uint8_t n, long k) {
  for (uint8_t i = 0; i != n; i++) a[i] += a[k] + 1;
}

// The other array may hold the pivot too.
KERNEL void two_arrays(unsigned *a, unsigned *b, int n, int k) {
  for (int i = 0; i < n; i++) a[i] += a[k], b[i] += 3;
}

int main(void) {
  enum { MOST = 41 };
  unsigned *u = (unsigned *)ints(MOST * MOST);
  int *d = ints(MOST * MOST), *rows[MOST];
  double *x = doubles(MOST * MOST), *lines[MOST];
  static const int sizes[] = {0, 1, 2, 3, MOST};
  for (volatile int i = 0; i < 5; i++) {
    int n = sizes[i];
    for (volatile int r = 0; r < MOST; r++) rows[r] = d + r * MOST, lines[r] = x + r * MOST;
    SHOW(paths(u, n), u, MOST * MOST);
    SHOW(row_paths(rows, n), d, MOST * MOST);
    SHOW(by_first(u, n), u, MOST);
    for (volatile int k = 0; k < MOST; k += 1 + k) {
      SHOW(eliminate(lines, n, k), x, MOST * MOST);
      SHOW(printf("%a\n", scale(x, hide(1), n, k)), x, MOST);
      SHOW(narrow(u, n, k), u, MOST);
      SHOW(two_arrays(u, u + 1, n, k), u, MOST + 1);
    }
    lines[2] = lines[MOST - 1] = lines[1];
    SHOW(eliminate(lines, n, hide(1)), x, MOST * MOST);
  }
  printf("%a\n", scale(NULL, hide(0), hide(0), hide(5)));
}
