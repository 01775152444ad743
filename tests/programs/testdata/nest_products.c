// Products of many forms, at sizes on either side of a panel and of a block of steps.
// check: parallel
#include "loops.h"

KERNEL void steps_outside(int n, int m, int l, double *c, const double *a, const double *b) {
  for (int k = 0; k < l; k++) // remark: packed product
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++) c[i * m + j] -= a[k * n + i] * b[j * l + k];
}

KERNEL void scalar_sum(int n, int m, int l, float *c, const float *a, const float *b, float scale) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = l - 1; k >= 0; k--) sum += scale * a[i * l + k] * b[k * m + j];
      c[j * n + i] += sum;
    }
}

KERNEL void two_terms(int n, int l, double c[n][n], double a[n][l], double b[n][l]) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int k = 0; k < l; k++)
      for (int j = 0; j <= i; j++) c[i][j] += a[j][k] * b[i][k] + b[j][k] * a[i][k];
}

KERNEL void triangles(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = i; j < n; j++)
      for (int k = i; k <= j; k++) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void batch(int count, int n, int l, int c[count][n][n], const signed char *a, const short *b) {
  for (int t = 0; t < count; t++) // remark: packed product
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < l; k++) c[t][i][j] += a[(t * n + i) * l + k] * (b[k * n + j] >> 6);
}

KERNEL void convolve(int outs, int ins, int n, double y[outs][2][n], double w[outs][ins][3], double x[ins][2][n + 2]) {
  for (int o = 0; o < outs; o++) // remark: packed product
    for (int row = 0; row < 2; row++)
      for (int i = 0; i < n; i++)
        for (int c = 0; c < ins; c++)
          for (int d = 0; d < 3; d++) y[o][row][i] += w[o][c][d] * x[c][row][i + d];
}

KERNEL void shortest(int n, int l, int *c, const int *a, const int *b) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < l; k++) {
        int via = a[i * l + k] + b[k * n + j];
        c[i * n + j] = via < c[i * n + j] ? via : c[i * n + j];
      }
}

KERNEL void rows(int n, int l, double **c, double **a, const double *b, const int *pick) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < l; k++) {
        double gap = a[i][k] - b[pick[j] % n * l + k];
        c[i][j] += gap * gap;
      }
}

KERNEL void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) // remark: packed product
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
}

KERNEL void symmetric(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j <= i; j++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++) sum -= a[i][k] * a[j][k];
      a[i][j] = sum / (900 + i);
    }
}

// Each step takes an operand from the far side of the update.
KERNEL void mirrored(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i][j] -= 1e-4 * a[i][n - 1 - k] * a[k][j];
}

// A divisor is cleared once the band has passed it, within the same block of steps.
KERNEL void spent_divisors(int n, int a[n][n], int *d) {
  for (int k = 1; k < n - 9; k++) {
    for (int i = k + 1; i < k + 9; i++)
      for (int j = k + 1; j < k + 9; j++) a[i][j] |= (255 / d[k + 9] + d[k - 1]) & a[i][k] & a[k][j];
    d[k] = a[k][k] >> 20;
  }
}

KERNEL void cleared_first(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = 0;
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

// Each loop runs once even if its bound is not positive.
KERNEL void tested_last(int n, int m, int l, double *c, const double *a, const double *b) {
  int i = 0;
  do { // remark: packed product
    for (int j = 0; j < m; j++) {
      int k = 0;
      do c[i * m + j] += a[i * l + k] * b[k * m + j];
      while (++k < l);
    }
  } while (++i < n);
}

// Elements of different rows are the same memory, so their order matters.
KERNEL void overlapping(int n, int l, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < l; k++) c[i + j] += a[i * l + k] * b[k * n + j];
}

KERNEL static float *floats(size_t count) {
  float *p = (float *)bytes(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = next_random() / 1e6f;
  return p;
}

KERNEL static double **table(int count, int length) {
  double **p = (double **)bytes(count * sizeof *p);
  for (int i = 0; i < count; i++) p[i] = doubles(length);
  return p;
}

int main(void) {
  static const int sizes[][3] = {{0, 3, 2}, {3, 2, 0}, {1, 1, 1}, {6, 8, 5}, {13, 17, 530}, {67, 35, 41}, {2, 2100, 3}, {300, 9, 2}};
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]), l = hide(sizes[s][2]), most = 3 * (n + m + l + 3) * (n + l + 3) + m * l;
    double *c = doubles(most), *a = doubles(most), *b = doubles(most), **cs = table(n, n), **as = table(n, l);
    float *f = floats(most), *g = floats(most), *h = floats(most);
    int *x = ints(most), *y = ints(most), *z = ints(most);
    SHOW(steps_outside(n, m, l, c, a, b), c, most);
    SHOW(steps_outside(n, m, l, c, c + 1, b), c, most);
    c = doubles(most);
    SHOW(tested_last(n, m, l, c, a, b), c, most);
    SHOW(scalar_sum(n, m, l, f, g, h, 0.3f), f, most);
    c = doubles(most);
    SHOW(two_terms(n, l, (void *)c, (void *)a, (void *)b), c, most);
    SHOW(triangles(n, (void *)c, (void *)a, (void *)b), c, most);
    SHOW(cleared_first(n % 100, (void *)c, (void *)a, (void *)b), c, most);
    SHOW(batch(hide(3), n, l, (void *)x, bytes(most), bytes(2 * most)), x, most);
    c = doubles(100 * n + 1), x = ints(most);
    SHOW(convolve(n, l % 50, m % 50, (void *)c, (void *)a, (void *)doubles(5200)), c, 100 * n);
    SHOW(shortest(n, l, x, y, z), x, most);
    for (int i = 0; i < n; i++) z[i] |= 1;
    SHOW(spent_divisors(n, (void *)x, z), x, most);
    rows(n, l, cs, as, b, y);
    for (int i = 0; i < n; i += 5) show("rows", cs[i], n * sizeof **cs);
    c = doubles(most);
    SHOW(eliminate(n, (void *)c), c, most);
    SHOW(symmetric(n, (void *)a), a, most);
    SHOW(mirrored(n, (void *)b), b, most);
    SHOW(overlapping(n, l, c, a, b), c, most);
  }
}
