// The forms of a worksharing loop.
// check: parallel
#include "show.h"
#include <assert.h>
#include <math.h>

KERNEL void steps(double *y, const double *x, int n, int step) {
#pragma omp parallel for // remark: runs as fork-join
  for (int i = n - 1; i >= 0; i -= step) y[i] = x[i] * 0.1 + y[i];
#pragma omp parallel for schedule(guided) // remark: runs as fork-join
  for (size_t i = 1; i < (size_t)n; i++) y[i] += sqrt(fabs(x[i - 1]));
#pragma omp parallel for schedule(dynamic) // remark: runs as fork-join
  for (unsigned i = 0; i < (unsigned)n; i += 3) y[i] -= i;
#pragma omp parallel for schedule(runtime) // remark: runs as fork-join
  for (double *p = y; p < y + n; p++) *p *= 1.5;
#pragma omp parallel for schedule(dynamic, 16) // remark: runs as fork-join
  for (long i = 0; i < n; i++) y[i] += x[i];
#pragma omp parallel for schedule(static, 5) // remark: runs as fork-join
  for (short i = 0; i < (short)n; i++) y[i] += x[i] * x[i];
#pragma omp parallel for simd // remark: runs as fork-join
  for (int i = 0; i < n; i++) y[i] += 2 * x[i];
}

KERNEL void clauses(double *y, const double *x, int n, int threads) {
  int i = -5, j, where = -1, weights[4] = {3, 1, 4, n};
  double t, last = 0, window[8], scale = 0.7;
#pragma omp parallel for private(j, t, window) firstprivate(weights, scale) lastprivate(i, last) // remark: runs as fork-join
  for (i = 0; i < n; i++) {
    for (j = 0; j < 8; j++) window[j] = x[(i + j) % n];
    if (i & 1) t = window[i & 7];
    y[i] += weights[i & 3] * scale;
    if (i & 1) y[i] += t;
    last = y[i] + window[(i >> 1) & 7];
  }
#pragma omp parallel for if (n > 100) num_threads(threads) linear(where : 2) // remark: runs as fork-join
  for (j = 0; j < n; j++) {
    y[j] += where;
    where += 2;
  }
  printf("%d %d %a\n", n ? i : 0, where, n ? last : 0);
}

KERNEL void collapsed(double *y, const double *x, int n, int m) {
  int i = 0, j = 0;
#pragma omp parallel for collapse(2) lastprivate(i, j) // remark: runs as fork-join
  for (i = 1; i < n; i++)
    for (j = m - 1; j >= 0; j -= 2) y[i * m + j] += x[j * n + i];
#pragma omp parallel for collapse(3) schedule(dynamic) // remark: runs as fork-join
  for (int a = 0; a < n / 2; a++)
    for (int b = 0; b < 2; b++)
      for (size_t c = 0; c < (size_t)m; c++) y[(a * 2 + b) * m + c] += a - b * 0.5 + c / 3;
#pragma omp parallel for collapse(2) // remark: runs as fork-join
  for (int a = 0; a < n; a++)
    for (int b = 0; b < a; b++) y[a * m + b % m] += b < m ? 0.25 : 0;
  printf("%d %d\n", n > 1 ? i : 0, n > 1 ? j : 0);
}

KERNEL void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
#pragma omp parallel for collapse(2) // remark: packed product
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

// A static function with one call is copied with the region.
static double series(double x) {
#define TERMS(k) sum += sin(x * (k)) / (k), sum += cos(x * (k)) / (k + 1), sum *= exp(-x / (k))
  double sum = 0;
  TERMS(1), TERMS(2), TERMS(3), TERMS(4), TERMS(5), TERMS(6), TERMS(7), TERMS(8), TERMS(9);
  return sum;
}

KERNEL void scatter(double *y, const double *x, int n, long *count) {
#pragma omp parallel for // remark: runs as fork-join
  for (int i = 0; i < n; i++) {
    double terms[i % 5 + 1];
    assert(x[i] < 1);
    for (int k = 0; k <= i % 5; k++) terms[k] = x[i] + k;
    y[(i * 7L) % n] = terms[i % 5 / 2] + series(x[i]);
    if (x[i] > 0) {
#pragma omp atomic
      ++*count;
    }
  }
}

KERNEL void relax(double *u, double *v, int n) {
  int swaps = 0;
#pragma omp parallel // remark: runs as fork-join
  for (int t = 0; t < 6; t++) {
    double weight = 0.1 * t;
#pragma omp for nowait
    for (int i = 1; i < n - 1; i++) v[i] = u[i] + weight * (u[i - 1] - u[i + 1]);
#pragma omp barrier
#pragma omp master
    printf("step %d\n", t);
#pragma omp single
    {
      double *old = u;
      u = v, v = old, swaps++;
    }
  }
  printf("%d\n", swaps);
}

int main(void) {
  for (int n = 0; n < 30000; n = 9 * n + 1) {
    double *x = numbers(n), *y = numbers(n);
    long count = 0;
    steps(y, x, n, n % 3 + 1);
    clauses(y, x, n, n % 4 + 1);
    relax(x, y, n);
    show("y", y, n * sizeof *y);
    if (n % 7) scatter(y, numbers(n), n, &count);
    show("scattered", y, n * sizeof *y);
    printf("%ld\n", count);
  }
  for (int n = 0; n < 200; n = 4 * n + 1) {
    double *x = numbers(n * (n + 3)), *y = numbers(n * (n + 3));
    collapsed(y, x, n, n + 3);
    show("collapsed", y, n * (n + 3) * sizeof *y);
    if (n) product(n, (void *)y, (void *)x, (void *)x);
    show("product", y, n * n * sizeof *y);
  }
}
