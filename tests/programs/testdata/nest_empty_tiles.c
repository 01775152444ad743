// With n = 0, the bound of a fused loop over tiles divides a negative number.
#include "loops.h"

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

enum { N = 80 };

KERNEL void fused(int n, int m, int shift, int width, double *restrict a, double (*restrict b)[width], double (*restrict c)[width],
                  double (*restrict d)[width]) {
  for (size_t i = n; i-- > 1;)
    for (long j = MAX(i, 2) - 2; j < MIN(i + 2, m); j++)
      for (double *q = a + i, *end = q + n; q != end; q++) d[j][j] += *q;
  for (long i = 0; i < n; i += 3) { // remark: fused
    b[i][i] = c[i][i] + MIN(b[i % 3][i], b[i][i]);
    for (unsigned char j = 1; j < m; j += 3) b[j][i] += a[2 * N + (int)i * (shift - 2)];
  }
  for (long i = 0; i < n; i++) {
    double t = b[i][i];
    int count = 0;
    for (int k = 0; k < m; k++) {
      if (t > 20) continue;
      t = t + b[i][k] * a[i] + b[k][i] * a[2 * N + (long)k * (shift - 2)];
      count++;
    }
    c[i][0] = t + count;
  }
}

int main(void) {
  double *a = doubles(4 * N), *all = doubles(3 * N * N);
  double(*b)[N] = (void *)all;
  for (int n = 0; n < N; n += 35) SHOW(fused(hide(n), hide(13), hide(2), hide(N), a, b, b + N, b + 2 * N), all, 3 * N * N);
}
