// Outer loops in vectors: each kind of access, beside pages that an idle lane must not touch.
// flags: -fweft-disable=polyhedral,split-loops
#include <errno.h>

#include "edges.h"

typedef struct {
  double x, y, force;
} Body;

KERNEL int pairs(Body *b, int n, double soft) {
  errno = 0;
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    double force = 0;
    for (int j = 0; j < n; j++) {
      if (j == i) continue;
      double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, r = sqrt(dx * dx + dy * dy + soft);
      force += r == r ? dx / r : 1;
    }
    b[i].force = force;
  }
  return errno;
}

KERNEL void product(double *y, const double *a, const double *x, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: outer loop vectorised
    y[i] = 0;
    for (int j = 0; j < m; j++) y[i] += a[i * m + j] * x[j];
  }
}

KERNEL void columns(double *restrict out, double **rows, unsigned n, unsigned m) {
  for (unsigned i = 0; i < n; i++) { // remark: outer loop vectorised
    double sum = 0;
    for (unsigned j = 0; j < m; j++) sum += rows[j][i] - rows[i][j];
    out[i] = sum;
  }
}

KERNEL void smooth(double *a, int n, int m) {
  for (double *row = a; row != a + n * 20; row += 20) // remark: outer loop vectorised
    for (int j = 1; j < m; j++) row[j] += 0.3 * row[j - 1];
}

KERNEL void sparse(double *restrict y, const int *start, const int *col, const double *x, int n) {
  for (int i = n - 1; i >= 0; i--) { // remark: at a time, with masks
    double sum = 0;
    for (int k = start[i] % 50; k < start[i + 1] % 50; k++) sum += x[col[k] % n];
    if (sum > 5) y[i] = sum;
  }
}

// Only the first `valid` elements of both arrays exist.
KERNEL void partly(double *restrict out, const double *in, int valid, int n) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    double sum = 0;
    for (int j = 0; j < valid; j++) {
      if (i + j < valid) sum += in[i + j];
      if (i < valid - j) sum *= 0.01 * in[i];
    }
    if (i < valid) out[i] = sum;
  }
}

KERNEL void nearest(unsigned char *restrict label, const float *p, const float *centre, int n, int k, int d) {
  for (int i = 0; i < n; i++) { // remark: outer loop vectorised
    float best = INFINITY;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int j = 0; j < d; j++) distance += fabsf(p[i * d + j] - centre[c * d + j]);
      if (distance < best) best = distance, label[i] = c;
    }
  }
}

KERNEL int decay(double *out, const double *in, int n, int m) {
  errno = 0;
  for (int i = 0; i < n; i++) { // remark: outer loop vectorised
    double sum = 0;
    for (int j = 0; j < m; j++) sum += in[j] > in[i] ? exp(in[i] * -j) : 1;
    out[i] = sum;
  }
  return errno;
}

KERNEL void logs(double *out, const double *in, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    double sum = 0;
    for (int j = 0; j < m; j++) sum += log(in[i] + j);
    out[i] = sum;
  }
}

// at_edge returns count doubles, the last of which ends the readable memory.
static double *at_edge(int count) { return fenced(doubles(count + 1), count * sizeof(double), 1); }

int main(void) {
  for (int n = 0; n < 300; n = 3 * n + hide(1)) {
    double *a = doubles(n * (n + 20) + 1), *x = doubles(n + 20), *y = at_edge(n), *rows[300];
    Body *b = (Body *)doubles(3 * n + 1);
    SHOW(printf("%d ", pairs(b, n, -1e-9)), b, n);
    SHOW(printf("%d ", pairs(b, n, -3)), b, n);
    SHOW(product(y, a, x, n, hide(19)), y, n);
    SHOW(product(x, a, x, n, hide(19)), x, n);
    for (int i = 0; i < n; i++) rows[i] = a + (i * 7 % n) * n;
    SHOW(columns(y, rows, n, n), y, n);
    SHOW(smooth(a, n, hide(20)), a, n * 20);
    SHOW(sparse(y, ints(n + 1), ints(50), at_edge(n), n), y, n);
    SHOW(partly(y, at_edge(n), n, n + 70), y, n);
    float *points = (float *)a;
    for (int i = 0; i < n * 5; i++) points[i] = next_random() % 100 * 0.1f;
    SHOW(nearest((unsigned char *)x, points, points, n, n / 9, hide(5)), x, n);
    SHOW(printf("%d ", decay(y, doubles(n + 99), n, hide(99))), y, n);
    SHOW(logs(y, doubles(n + 1), n, hide(9)), y, n);
  }
}
