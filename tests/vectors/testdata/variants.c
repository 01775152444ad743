// Nests that get variants for wider vectors, and nests in which those would change a bit.
#include "../../programs/testdata/show.h"

#include <stdint.h>

enum { ROWS = 61, COLUMNS = 83 };
static double a[ROWS * COLUMNS], b[ROWS * COLUMNS], c[COLUMNS * COLUMNS];
static float x[ROWS * COLUMNS], y[ROWS * COLUMNS];
static int counts[ROWS * COLUMNS];
static uint32_t words[ROWS * COLUMNS];

APART void product(int m, int n, int steps, const double *restrict p, const double *restrict q, double *restrict r) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < steps; k++) r[i * n + j] += p[i * steps + k] * q[k * n + j];
}

// Its 83 iterations leave some for each narrower vector, and for the scalar loop.
APART long lanes(int n, const double *restrict start, int *restrict steps) {
  long all = 0;
  for (int i = 0; i < n; i++) {
    double z = start[i];
    int k = 0;
    for (; k < 50 && z < 9; k++) z = z * z + start[i];
    all += steps[i] = k;
  }
  return all;
}

APART void smooth(int n, float w, const float *restrict in, float *restrict out) {
  for (int i = 2; i < n - 2; i++) out[i] = in[i] + w * (in[i - 1] + in[i + 1]) + w * w * (in[i - 2] + in[i + 2]);
}

APART void contracted(int n, float w, const float *restrict in, float *restrict out) {
#pragma clang fp contract(fast)
  for (int i = 1; i < n; i++) out[i] = (in[i] * w + in[i - 1]) * in[i] + w;
}

APART void unsign(int n, float w, const float *restrict in, uint32_t *restrict out) {
  for (int i = 0; i < n; i++) out[i] = (uint32_t)((in[i] * in[i] + w) * w * 1000);
}

// Which zero wins depends on the width of the vectors.
APART void largest(int m, int n, const double *restrict in, double *restrict out) {
  for (int i = 0; i < m; i++) {
    double most = in[i * n];
    for (int j = 0; j < n; j++) most = fmax(most, in[i * n + j] * in[j] * in[j]);
    out[i] = most;
  }
}

// The pragma lets clang regroup the sum, by the width of its vectors.
APART void directed(int m, int n, const float *restrict in, float *restrict out) {
  for (int i = 0; i < m; i++) {
    float sum = 0;
#pragma clang loop vectorize(enable)
    for (int j = 0; j < n; j++) sum += in[i * n + j];
    for (int j = 0; j < n; j++) out[i * n + j] = (in[i * n + j] / sum + 1) * in[j];
  }
}

__attribute__((target("sse4.2"))) APART void targeted(int n, float w, const float *restrict in, float *restrict out) {
  for (int i = 1; i < n; i++) out[i] = (in[i] * w + in[i - 1]) * in[i] - w;
}

int main(void) {
  volatile int rows = ROWS, columns = COLUMNS;
  int all = rows * columns;
  uint32_t seed = 1;
  for (volatile int i = 0; i < all; i++) {
    seed = seed * 1664525 + 1013904223;
    x[i] = a[i] = (seed >> 8) / 16777213.0;
    b[i] = seed >> 29 ? a[i] / 3 : 0;
  }
  product(rows, columns, rows, a, b, c);
  SHOW(c);
  printf("%ld\n", lanes(columns, a, counts));
  SHOW(counts);
  smooth(all, x[1], x, y);
  SHOW(y);
  contracted(all, x[2], x, y);
  SHOW(y);
  directed(rows, columns, x, y);
  SHOW(y);
  unsign(all, x[3], x, words);
  SHOW(words);
  if (__builtin_cpu_supports("sse4.2")) targeted(all, x[4], x, y);

  for (volatile int i = 0; i < all; i++) a[i] = i * i % 7 < 2 ? 0.0 : -0.0;
  largest(rows, columns, a, b);
  SHOW(b);
}
