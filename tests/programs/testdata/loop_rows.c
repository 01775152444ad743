// Tables of row pointers: distinct, repeated, overlapping, and made inside the loop.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void smooth(double **out, double **in, int n, int m) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < m; j++) {
      double sum = in[i][j] + out[i][j];
      if (i > 0) sum += in[i - 1][j];
      if (i < n - 1) sum += in[i + 1][j];
      out[i][j] = sum / 4;
    }
}

double *fixed[64];

KERNEL void ragged(int n) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    for (int j = 0; j < i % 9; j++) fixed[i][j] += j;
}

KERNEL void some_rows(double **rows, const int *wanted, int n) {
  for (int i = 0; i < n; i++) // remark: run-time checks
    if (wanted[i]) rows[i][0] += i;
}

KERNEL void local_table(double *out, double *in, int n, int m) {
  for (int i = 0; i < n; i++) { // missed: may overlap
    double *rows[4];
    for (int k = 0; k < 4; k++)
      rows[k] = in + k * m;
    for (int k = 0; k < 4; k++)
      out[i] += rows[k][i];
  }
}

KERNEL void release(double **rows, int n) {
  for (int i = 0; i < n; i++) free(rows[i]); // missed: it frees memory on line
}

int main(void) {
  enum { N = 40, M = 9, SIZE = 2 * N * M };
  int n = hide(N), m = hide(M);
  double *cells = doubles(SIZE), **a = bytes(N * sizeof *a), **b = bytes(N * sizeof *b);
  for (int pitch = 0; pitch <= M; pitch++) {
    for (int i = 0; i < n; i++) a[i] = cells + i * 7 % N * pitch, b[i] = cells + (N + i) * M;
    SHOW(smooth(a, b, n, m), cells, SIZE);
    SHOW(smooth(b, a, n, m), cells, SIZE);
    SHOW(smooth(b, b, n, m), cells, SIZE);
  }
  for (int i = 0; i < n; i++) fixed[i] = a[i];
  SHOW(ragged(n), cells, SIZE);
  int *wanted = memset(ints(10 * N), 0, 10 * N * sizeof *wanted);
  wanted[3] = 1;
  SHOW(some_rows(a, wanted, 10 * n), cells, SIZE);
  SHOW(local_table(cells + 1, cells, n, m), cells, SIZE);
  for (int i = 0; i < n; i++) a[i] = malloc(8);
  release(a, n);
}
