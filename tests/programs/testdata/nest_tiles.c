// Classic nests, at sizes on either side of a tile and of a jammed block.
// check: parallel
#include "loops.h"

KERNEL void product(int n, int m, int l, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < m; j++) {
      c[i * m + j] *= 0.5;
      for (int k = 0; k < l; k++) c[i * m + j] += a[i * l + k] * b[k * m + j];
    }
}

KERNEL void triangle(int n, int m, double c[n][n], double a[n][m]) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int k = 0; k < m; k++)
      for (int j = i; j < n; j++) c[i][j] += a[i][k] * a[j][k];
}

KERNEL void columns(int n, int m, double a[n][m]) {
  for (int j = 0; j < m; j++) // remark: interchanged
    for (int i = n - 1; i > 0; i--) a[i - 1][j] += a[i][j] / 2;
}

KERNEL void relax(int steps, int n, int m, double a[n][m]) {
  for (int t = 0; t < steps; t++) // remark: wavefronts
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 4;
}

int main(void) {
  enum { N = 257 * 257 };
  static const int sizes[][3] = {{1, 1, 1}, {3, 5, 2}, {31, 257, 33}, {32, 256, 32}, {33, 255, 31}, {257, 33, 5}, {4, 7, 0}};
  double *a = doubles(N), *b = doubles(N), *c = doubles(N);
  for (int s = 0; s < 7; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]), l = hide(sizes[s][2]);
    SHOW(product(n, m, l, c, a, b), c, N);
    SHOW(triangle(n, m, (void *)c, (void *)a), c, N);
    SHOW(columns(n, m, (void *)c), c, N);
    SHOW(relax(l, n, m, (void *)c), c, N);
  }
}
