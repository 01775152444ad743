// Sequences of nests, and calls that set errno.
// check: parallel
#include <errno.h>

#include "loops.h"

enum { N = 40 };
double a[N][N], b[N][N], c[N][N], x[N], y[N];

KERNEL void pipeline(int n, int m) {
  for (int i = 0; i < n; i++) // remark: fused
    for (int j = 0; j < m; j++) b[i][j] = a[i][j] * 2;
  for (int i = 0; i < n; i++) // remark: fused
    for (int j = 0; j < m; j++) c[i][j] += b[i][j] + a[i][j];
}

KERNEL void mirrored(int n, int m) {
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) b[i][j] += a[i][j];
  b[0][0] = x[1];
  if (n > m) x[1] = b[1][1];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = b[n - 1 - i][m - 1 - j] / 4 + x[1];
}

// The second scop starts from what the first leaves behind.
KERNEL double interrupted(int n, int m) {
  double sum = 0;
  int i;
  for (i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) sum += a[j][i];
  printf("%a\n", sum);
  for (int k = 0; k < i; k++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) sum += b[j][k] /= 2;
  return sum;
}

// The bound of the second is seen through, down to a value that only the first used.
KERNEL void chained(int n, int m) {
  int i = 0;
  do // remark: weft-polyhedral
    for (int j = 0; j < m; j++) a[j][i] += j;
  while (++i < n);
  puts("between");
  for (int k = 0; k < i; k++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) b[j][k] += a[j][k];
}

KERNEL void resized(int *size, int *counts, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) counts[j] += i == j;
  for (int i = 0; i < *size; i++)
    for (int j = 0; j < *size; j++) c[j][i] += 1;
}

KERNEL void roots(int n, int m, double offset) {
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) {
      double root = sqrt(a[j][i] + offset);
      b[j][i] = root == root ? root : 1;
    }
}

KERNEL void two_errors(int n, int m) {
  for (int i = 1; i < n; i++) // missed: in errno depends on the order
    for (int j = 0; j < m; j++) c[j][i] = (sqrt(a[j][i] - 5 - c[j][i - 1]) > 1) + (exp(b[j][i] * 900) > 2);
}

int main(void) {
  static const int sizes[][2] = {{0, 5}, {5, 0}, {33, 31}, {32, 40}};
  memcpy(a, doubles(N * N), sizeof a), memcpy(b, doubles(N * N), sizeof b), memcpy(x, doubles(N), sizeof x);
  for (int s = 0; s < 4; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]), counts[N] = {0, 0, 0, 9}, size = hide(20);
    SHOW(pipeline(n, m), c, N);
    SHOW(mirrored(n, m), a, N);
    SHOW(printf("%a\n", interrupted(n, m)), b, N);
    SHOW(chained(n, m), b, N);
    SHOW(resized(&size, counts, n), c, N);
    SHOW(resized(counts + 3, counts, n), c, N);
    for (int offset = 0; offset >= -4; offset -= 4) {
      errno = 0, roots(n, m, offset);
      printf("errno %d\n", errno);
    }
    errno = 0, two_errors(n, m);
    printf("errno %d\n", errno);
    show("b", b, sizeof b), show("c", c, sizeof c);
  }
}
