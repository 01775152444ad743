// Light loops around ordered sums, on terms that can be added in lanes and on terms that cannot.
// check: costs
#include "show.h"
#include <stdlib.h>

APART double dot(const double *x, const double *y, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i]; // remark: weft-vectorize-sums
  return sum;
}

APART float drain(const double *x, int n, float level, long *above) {
  long count = 0;
  for (int i = 0; i < n; i++) level -= (float)x[i], count += x[i] > 0.5;
  *above = count;
  return level;
}

APART double update(int rows, int n, double *r, const double *w, double alpha, double *total) {
  double norm = 0, sum = 1;
  for (int i = 1; i < rows - 1; i++) // remark: weft-vectorize-sums
    for (int j = 2; j < n - 1; j++) {
      r[i * n + j] -= alpha * w[i * n + j];
      norm += r[i * n + j] * r[i * n + j];
    }
  for (int i = 0; i < rows * n; i++) sum += r[i], norm -= w[i] * 0.5;
  *total = sum;
  return norm;
}

APART double positive_part(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > 0) sum += x[i];
  return sum;
}

APART double smoothed(const double *x, int n) {
  double level = 0;
  for (int i = 0; i < n; i++) level = 0.9 * level + x[i]; // missed: no plain sum
  return level;
}

enum { ROWS = 300, COLUMNS = 211, N = ROWS * COLUMNS };
static double x[N + 1], y[N + 1];

int main(void) {
  for (int kind = 0; kind < 5; kind++) {
    for (int i = 0; i <= N; i++) {
      double u = drand48();
      x[i] = (double[]){u, u - 0.5, i % 7 * 0.125, i % 2 ? 1 : 0x1p-38, i == N / 2 ? INFINITY : -u}[kind];
      y[i] = kind == 3 ? 1 : drand48();
    }
    for (int n = N; n > 0; n /= 5) {
      double total;
      long above;
      printf("%a %a %a", dot(x, y, n), positive_part(x, n), smoothed(x, n));
      printf(" %a", drain(x, n, 3e4f, &above));
      printf(" %ld %a", above, fabs(update(n / COLUMNS, COLUMNS, y, n % 2 ? y + 1 : x, 1e-3, &total)));
      printf(" %a\n", fabs(total));
    }
    show("y", y, kind < 4 ? sizeof y : 0);
  }
}
