// Stencils whose rows run in aligned vectors: shorter than one, of every remainder, and at every offset in a line.
// check: parallel
#include "loops.h"

KERNEL void wide(int steps, int n, float *a, float *b) {
  for (int t = 0; t < steps; t++) { // remark: rows in aligned vectors
    for (int i = 3; i < n - 2; i++) b[i] = (a[i - 3] + a[i - 1] + a[i] + a[i + 2]) / 4;
    for (int i = 3; i < n - 2; i++) a[i] = a[i] * 0.5f + b[i - 1] * 0.25f + b[i] * 0.25f;
  }
}

KERNEL void staggered(int steps, int n, int m, double e[n][m], double h[n][m], const double *source) {
  for (int t = 0; t < steps; t++) { // remark: rows in aligned vectors
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++) e[i][j] -= source[t] / 64 * (h[i][j] - h[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m - 1; j++) h[i][j] -= 0.125 * (e[i][j + 1] - e[i][j] + e[i + 1][j]);
  }
}

KERNEL void integers(int steps, int n, int m, int **a, int **b) {
  for (int t = 0; t < steps; t++) { // remark: rows in aligned vectors
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) b[i][j] = (a[i - 1][j - 1] + a[i - 1][j + 1] + a[i + 1][j] + 2 * a[i][j + 1]) / 5;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) a[i][j] = b[i][j];
  }
}

int main(void) {
  enum { ROWS = 21, N = 5000 };
  double *e = doubles(N), *h = doubles(N), *source = doubles(64);
  static float a[N], b[N];
  static int cells[2][N];
  int *rows[2][ROWS];
  for (int i = 0; i < N; i++) a[i] = i * 37 % 101, cells[0][i] = i * 7919 % 1000 - 300;
  for (int length = 0; length < 75; length += 1 + length / 40) {
    int m = hide(length), offset = length % 7;
    for (int i = 0; i < 2 * ROWS; i++) rows[i % 2][i / 2] = cells[i % 2] + i / 2 * (m + 3);
    wide(hide(3), m, a + offset, b + length % 5);
    staggered(hide(3), hide(ROWS), m, (void *)(e + offset), (void *)h, source);
    integers(hide(2), hide(ROWS), m, rows[0], rows[1]);
  }
  SHOW(wide(hide(40), hide(N), a, b), a, N);
  SHOW(staggered(hide(35), hide(40), hide(125), (void *)e, (void *)h, source), h, N);
  SHOW(integers(hide(35), hide(ROWS), hide(60), rows[0], rows[1]), cells[0], N);
}
