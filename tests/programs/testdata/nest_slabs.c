// A sum that is expanded along two loops exists for one slab of the outer loop at a time. The small tiles make several slabs.
// check: parallel
// flags: -fweft-tile=2,16,8
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void nearest(int n, int m, int d, const double *a, const double *b, double *best) {
  for (int i = 0; i < n; i++) { // remark: packed product
    best[i] = 1e30;
    for (int j = 0; j < m; j++) {
      double s = 0;
      for (int k = 0; k < d; k++) s += (a[i * d + k] - b[j * d + k]) * (a[i * d + k] - b[j * d + k]);
      best[i] = s < best[i] ? s : best[i];
    }
  }
}

__attribute__((noinline)) void batch(int count, int n, int d, double a[][n][d], double b[][n][d], double c[][n][n]) {
  for (int t = 0; t < count; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double s = 0;
        for (int k = 0; k < d; k++) s += a[t][i][k] * b[t][j][k];
        c[t][i][j] = s / 3;
      }
}

__attribute__((noinline)) double triangle(int n, const double *a, const double *b, double *c) {
  double last = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double s = 1;
      for (int k = j; k < n; k++) s += a[i * n + k] * b[k * n + j];
      c[i * n + j] = last = s;
    }
  return last;
}

__attribute__((noinline)) void factorise(int n, double a[][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++) w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
    }
    for (int j = i; j < n; j++) {
      double w = a[i][j];
      for (int k = 0; k < i; k++) w -= a[i][k] * a[k][j];
      a[i][j] = w;
    }
  }
}

int main(void) {
  enum { MOST = 3 * 70 * 70 };
  static const int sizes[] = {0, 1, 15, 16, 17, 33, 70};
  double *a = malloc(MOST * sizeof *a), *b = malloc(MOST * sizeof *b), *c = calloc(MOST, sizeof *c), sum = 0;
  for (int i = 0; i < MOST; i++) a[i] = i * 7919 % 1009 * 0.125, b[i] = i * 1729 % 2003 * 0.0625;
  for (int trial = 0; trial < 7; trial++) {
    volatile int n = sizes[trial], other = sizes[6 - trial] + 3;
    for (int kernel = 0; kernel < 4; kernel++) {
      if (kernel == 0) nearest(n, other, 19, a, b, c);
      if (kernel == 1) batch(other % 4, n, 21, (void *)a, (void *)b, (void *)c);
      if (kernel == 2) sum += triangle(n, a, b, c);
      if (kernel == 3) {
        for (int i = 0; i < n * n; i++) c[i] = a[i] + (i % (n + 1) ? 0 : 1e4);
        factorise(n, (void *)c);
      }
      for (int i = 0; i < MOST; i++) sum = sum * 0.999 + c[i];
      printf("%a\n", sum);
    }
  }
}
