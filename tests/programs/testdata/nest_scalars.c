// Scalars that are carried, swapped, saved, written now and then, and used after a nest.
// check: parallel
#include "loops.h"

enum { N = 40 };
double a[N][N], b[N][N], x[N], y[N];

KERNEL double carried(int n, int m, double sum) {
  for (int i = 0; i < n; i++) { // remark: weft-polyhedral
    double column = x[i];
    for (int j = 0; j < m; j++) column += a[j][i];
    y[i] = column;
    sum = sum / 2 + column;
  }
  return sum;
}

KERNEL double swapped(int n, int m) {
  double p = 1, q = 2;
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) {
      double old = p;
      b[j][i] += p;
      p = q + a[i][j], q = old;
    }
  return p - 3 * q;
}

KERNEL void saved(int n, int m) {
  for (int i = 0; i < n; i++) { // remark: weft-polyhedral
    double pivot = a[0][i];
    for (int j = 0; j < m; j++) a[j][i] = a[j][i] / 2 + pivot;
    y[i] = pivot;
  }
}

KERNEL double sometimes(int n, int m) {
  double best = -1, diagonal = 0;
  int where = -1, i, j = -7;
  for (i = 0; i < n; i++) // remark: weft-polyhedral
    for (j = 0; j < m; j++) {
      if (a[j][i] > best) best = a[j][i], where = i * N + j;
      if (i == j) diagonal = b[i][j];
      b[j][i] += diagonal / 8;
    }
  return best + where + diagonal + i * 1000 + j * 100000;
}

KERNEL double at_least_once(int n, int m) {
  double last;
  int i = 0;
  do { // remark: weft-polyhedral
    int j = 0;
    do last = a[j][i], a[j][i] = last / 2 + j;
    while (++j < m);
    x[i] += last;
  } while (++i < n);
  return last;
}

// When the first nest does not run, its scalars still take no less than no room.
KERNEL void uneven(int n, int m) {
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < i; j++) {
      double sum = 0;
      for (int k = 0; k < m; k++) sum += a[k][j];
      b[i][j] = sum;
    }
  for (int i = 0; i < m; i++) {
    double sum = 0;
    for (int k = 0; k < m; k++) sum += a[k][i];
    y[i] = sum;
  }
}

KERNEL double between(int n, int m) {
  double sum = 0;
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 0; j < m; j++) sum += a[j][i];
  double first = b[0][0];
  if (sum > 100) sum = 1 / sum, x[0] = first;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) b[j][i] = first / 2 + sum * x[j];
  return first + sum;
}

int main(void) {
  static const int sizes[][2] = {{0, 5}, {5, 0}, {-3, 33}, {-30, -1}, {1, 1}, {33, 31}, {32, 40}};
  memcpy(a, doubles(N * N), sizeof a), memcpy(b, doubles(N * N), sizeof b), memcpy(x, doubles(N), sizeof x);
  for (int s = 0; s < 7; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]);
    printf("%a\n", carried(n, m, s));
    SHOW(printf("%a\n", swapped(n, m)), y, N);
    SHOW(saved(n, m), y, N);
    SHOW(printf("%a\n", sometimes(n, m)), b, N);
    SHOW(printf("%a\n", at_least_once(n, m)), x, N);
    SHOW(uneven(n, m), y, N);
    SHOW(printf("%a\n", between(n, m)), b, N);
    show("a", a, sizeof a);
  }
}
