// Time loops as people write them: a test of convergence every so often, memcpy, borders, and buffers behind references.
// check: parallel
#include "loops.h"

#define MEAN(a) ((a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] + a[i * m + j + 1]) / 4)

KERNEL int converge(int steps, int n, double *a, double *b, double tolerance) {
  int t;
  for (t = 0; t < steps; t++) { // remark: between the steps that do more
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++) a[i] = b[i];
    if (t % 10 == 9 && fabs(a[n / 2] - a[n / 2 + 1]) < tolerance) break;
  }
  return t;
}

KERNEL void copied(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // remark: with its memcpy as loops
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) b[i * m + j] = MEAN(a);
    memcpy(a, b, sizeof *a * n * m);
  }
}

KERNEL void insulated(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // remark: wavefronts
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) b[i * m + j] = MEAN(a);
    for (int i = 0; i < n; i++) b[i * m] = b[i * m + 1], b[i * m + m - 1] = b[i * m + m - 2];
    for (int j = 0; j < m; j++) b[j] = b[m + j], b[(n - 1) * m + j] = b[(n - 2) * m + j];
    double *old = a;
    a = b, b = old;
  }
}

KERNEL void referred(int steps, int n, double **a, double **b) {
  for (int t = 0; t < steps; t++) { // remark: unrolled by 2
    for (int i = 1; i < n - 1; i++) (*b)[i] = ((*a)[i - 1] + (*a)[i + 1]) / 2;
    double *old = *a;
    *a = *b, *b = old;
  }
}

int main(void) {
  enum { N = 6000 };
  static const int sizes[][3] = {{5, 2, 2}, {4, 3, 3}, {21, 50, 37}, {37, 30, 200}, {6, -3, -4}};
  double *a = doubles(N), *b = doubles(N);
  for (int s = 0; s < 5; s++) {
    int steps = hide(sizes[s][0]), n = hide(sizes[s][1]), m = hide(sizes[s][2]);
    for (int i = 0; i < N; i++) a[i] += i * 37 % 11;
    printf("%d\n", converge(10 * steps, n * m, a, b, 0.002));
    SHOW(copied(steps, n, m, a, b), a, N);
    if (n > 0) SHOW(insulated(steps, n, m, a, b), a, N);
    SHOW(referred(steps, n * m, &a, &b), a, N);
    SHOW(referred(steps, n * m, &a, &a), a, N);
  }
}
