// Boundaries that are guarded, clamped and periodic, out of place and in place.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void interior(double *out, const double *in, unsigned n, unsigned m) {
  for (unsigned i = 1; i < n - 1; i++) // remark: run-time checks
    for (unsigned j = 1; j < m - 1; j++) out[i * m + j] = (in[(i - 1) * m + j] + in[(i + 1) * m + j] + in[i * m + j - 1]) / 3;
}

KERNEL void guarded(double *out, const double *in, int n, int m) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int y = i - 1; y <= i + 1; y++)
        for (int x = j - 1; x <= j + 1; x++)
          if (y >= 0 && y < n && x >= 0 && x < m) sum += in[y * m + x];
      out[i * m + j] = sum / 9;
    }
}

KERNEL void clamped(double *out, const double *in, int n, int m) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < m; j++) {
      int y = i - 1, x = j + 1;
      if (y < 0) y = 0;
      if (x >= m) x = m - 1;
      out[i * m + j] = in[y * m + x] + 1;
    }
}

KERNEL void torus(double *out, const double *in, int n, int m) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < m; j++) out[i * m + j] = (in[(i + n - 1) % n * m + j] + in[i * m + (j + 1) % m]) / 2;
}

KERNEL void ring(double *out, const double *in, size_t n) {
  for (size_t i = 0; i < n; i++) // remark: run-time checks
    out[i] = (in[i == 0 ? n - 1 : i - 1] + in[i == n - 1 ? 0 : i + 1]) / 2;
}

static const double *greater(const double *a, const double *b) { return *a < *b ? b : a; }

KERNEL void dilate(double *out, const double *in, int n) {
  for (int i = 1; i < n - 1; i++) out[i] = *greater(greater(in + i - 1, in + i), in + i + 1); // remark: run-time checks
}

int main(void) {
  enum { N = 20, M = 13, CELLS = N * M, SIZE = 3 * CELLS };
  int n = hide(N), m = hide(M);
  double *in = doubles(SIZE) + CELLS;
  static const int distances[] = {-CELLS, 1 - CELLS, -1, 0, CELLS - M - 1, CELLS - 1, CELLS};
  for (int k = 0; k < 7; k++) {
    double *out = in + distances[k];
    SHOW(interior(out, in, n, m), out, CELLS);
    SHOW(guarded(out, in, n, m), out, CELLS);
    SHOW(clamped(out, in, n, m), out, CELLS);
    SHOW(torus(out, in, n, m), out, CELLS);
    SHOW(dilate(out, in, n * m), out, CELLS);
    SHOW(ring(out, in, n * m), out, CELLS);
  }
}
