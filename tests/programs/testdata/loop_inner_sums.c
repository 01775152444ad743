// Sums that inner loops add to keep their order, through a log of their terms.
// check: parallel
// flags: -fweft-disable=polyhedral
#include <stdio.h>

#define KERNEL __attribute__((noinline)) double

KERNEL sweep(int n, int m, const double *a, double *b) {
  double energy = 0.5;
  for (int i = 0; i < n; i++) // remark: computed afterwards
    for (int j = 0; j < m; j++) energy += b[i * m + j] = 1 / (1 + a[i * m + j]) / (2 + a[i * m + j]) / (3 + a[i * m + j]);
  return energy;
}

KERNEL mixed(int n, int m, const double *a) {
  double s = 0;
  float t = 1;
  int count = 0;
  for (int i = 0; i < n; i++) { // remark: computed afterwards
    s -= a[i] / 7;
    for (int j = 0; j <= i % m; j++) {
      double q = 1 / (1 + a[j]) / (2 + a[i]);
      if (a[j] > 3) s += q * a[i], count++;
      for (int k = 0; k < 3; k++) t += (float)(q / (k + 3) / (a[k] + 1));
    }
  }
  return s + t + count;
}

KERNEL either(int n, int m, const double *a) {
  double s = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double up = s + a[i] / (1 + a[j]), down = s - a[j] / (1 + a[i]);
      s = a[i + j] > 2 ? up : down;
    }
  return s;
}

KERNEL taken_back(int n, int m, const double *a) {
  double s = 0;
  for (int i = 0; i < n; i++) { // missed: its rounding
    double before = s;
    for (int j = 0; j < m; j++) s += a[i] / (1 + a[j]) / (2 + a[j]) / (3 + a[j]);
    if (a[i] > 4) s = before;
  }
  return s;
}

int main(void) {
  enum { MOST = 700 * 450 };
  static double a[MOST], b[MOST];
  static const int sizes[][2] = {{0, 3}, {3, 1}, {2, 5}, {33, 7}, {700, 450}, {5, 60000}};
  for (int i = 0; i < MOST; i++) a[i] = i % 1009 * 37 % 101 / 17.0;
  for (volatile int trial = 0; trial < 6; trial++) {
    int n = sizes[trial][0], m = sizes[trial][1];
    printf("%a", sweep(n, m, a, b));
    printf(" %a %a %a %a\n", b[n * m / 2], mixed(n, m, a), either(n, m, a), taken_back(n, m, a));
  }
  a[20] = __builtin_nan("");
  printf("%a\n", mixed(33, 7, a)); // keeps its sign through the subtraction
}
