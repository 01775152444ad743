// A scratch row is expanded if each iteration fills it before it reads it, and keeps the last one's values.
// check: parallel
#include "loops.h"

KERNEL void in_place(int n, int m, double a[n][m], double c[m][m], double *sum) {
  for (int i = 0; i < n; i++) { // remark: run in parallel
    for (int j = 0; j < m; j++) {
      sum[j + 1] = 0;
      for (int k = 0; k < m; k++) sum[j + 1] += a[i][k] * c[k][j];
    }
    for (int j = 0; j < m; j++) a[i][j] = sum[j + 1] / 1024;
  }
}

// This one reads what the iteration before has left.
KERNEL void stale(int n, int m, double a[n][m], double *sum) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      sum[j] = a[i][j];
      for (int k = 0; k < m; k++) a[i][j] += sum[k] / 1024;
    }
}

int main(void) {
  enum { N = 100 * 100 };
  static const int sizes[][2] = {{0, 5}, {1, 1}, {2, 9}, {70, 67}, {33, 100}};
  double *a = doubles(N), *c = doubles(N), *sum = doubles(128);
  for (int s = 0; s < 5; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]);
    SHOW(in_place(n, m, (void *)a, (void *)c, sum), a, N);
    show("sum", sum, 128 * sizeof *sum);
    SHOW(stale(n, m, (void *)a, sum), a, N);
  }
}
