// Recurrences along rows, with a row in each lane: bands that are whole, partial and ragged, and idle lanes that raise no flag.
// check: parallel
#include "loops.h"

#include <fenv.h>

KERNEL void relax(int steps, int n, int m, double a[n][m], double f[n][m]) {
  for (int t = 0; t < steps; t++) // remark: a row in each lane
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) a[i][j] = (a[i - 1][j + 1] + a[i - 1][j - 1] + a[i][j - 1] + a[i + 1][j] + f[i][j]) / 5;
}

KERNEL void solve(int n, int m, double x[m][n], double c[n][m], double d[n][m]) {
  for (int i = 0; i < n; i++) { // remark: a row in each lane
    for (int j = 1; j < m; j++) {
      c[i][j] = 1 / (c[i][j - 1] + 20);
      d[i][j] = (x[j][i] + d[i][j - 1]) / (c[i][j - 1] + 20);
    }
    for (int j = m - 2; j >= 0; j--) x[j][i] = c[i][j] * x[j + 1][i] / 32 + d[i][j];
  }
}

KERNEL void filter(int n, int m, float **y, const float *x, const float *gain) {
  for (int i = 0; i < n; i++) { // remark: a row in each lane
    float last = 0, before = 1;
    for (int j = m - 1; j >= 0; j--) {
      y[i][j] = gain[j] / x[i * m + j] + 0.5f * last + 0.25f * before;
      before = last, last = y[i][j];
    }
  }
}

KERNEL void triangle(int n, unsigned a[n][n]) {
  for (int i = 1; i < n; i++) // remark: a row in each lane
    for (int j = 1; j <= i; j++) a[i][j] = (a[i - 1][j] ^ a[i][j - 1] * 3) / 7 + a[i][j];
}

int main(void) {
  enum { N = 70 * 1100 };
  static const int sizes[][2] = {{2, 2}, {7, 90}, {16, 17}, {33, 64}, {34, 1100}, {70, 131}, {67, 9}};
  double *a = doubles(N), *c = doubles(N), *d = doubles(N);
  unsigned *u = bytes(N * sizeof *u);
  static float x[N], y[N], gain[1100];
  float *rows[70];
  for (int i = 0; i < N; i++) x[i] = gain[i % 1100] = 1 + i % 23;
  feclearexcept(FE_ALL_EXCEPT);
  for (int s = 0; s < 7; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]);
    for (int i = 0; i < n; i++) rows[i] = y + (n - 1 - i) * m;
    SHOW(relax(hide(3), n, m, (void *)a, (void *)d), a, N);
    SHOW(solve(n, m, (void *)a, (void *)c, (void *)d), a, N);
    SHOW(filter(n, m, rows, x, gain), y, N);
    SHOW(triangle(n, (void *)u), u, N);
  }
  printf("flags %x\n", fetestexcept(FE_ALL_EXCEPT));
}
