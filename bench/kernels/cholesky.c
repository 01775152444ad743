// A = L L', a column at a time.
#include <math.h>

#include "kernel.h"

static void factor(int n, double a[n][n], double l[n][n]) {
  for (int col = 0; col < n; col++) {
    double square = a[col][col];
    for (int k = 0; k < col; k++) square -= l[col][k] * l[col][k];
    l[col][col] = sqrt(square);
    for (int row = col + 1; row < n; row++) {
      double rest = a[row][col];
      for (int k = 0; k < col; k++) rest -= l[row][k] * l[col][k];
      l[row][col] = rest / l[col][col];
    }
  }
}

int main(int argc, char **argv) {
  int n = SIZE(73, 1700);
  void *a = dominant_matrix(n), *l = zeros(n * n, sizeof(double));
  TIMED(factor(n, a, l));
  print_hash("l", l, sizeof(double[n][n]));
}
