// The largest singular value by power iteration: products with A and with A', and a norm.
#include <math.h>

#include "kernel.h"

double singular_value(int steps, int rows, int cols, const double *a, double *x, double *y) {
  double norm = 0;
  while (steps-- > 0) {
    for (int i = 0; i < rows; i++) {
      y[i] = 0;
      for (int j = 0; j < cols; j++) y[i] += a[i * cols + j] * x[j];
    }
    for (int j = 0; j < cols; j++) {
      x[j] = 0;
      for (int i = 0; i < rows; i++) x[j] += a[i * cols + j] * y[i];
    }
    norm = 0;
    for (int j = 0; j < cols; j++) norm += x[j] * x[j];
    norm = sqrt(norm);
    for (int j = 0; j < cols; j++) x[j] /= norm;
  }
  return sqrt(norm);
}

int main(int argc, char **argv) {
  int steps = SIZE(4, 100), rows = SIZE(83, 1500), cols = SIZE(67, 1400);
  double *a = random_doubles(rows * cols), *x = random_doubles(cols), *y = zeros(rows, sizeof *y), sigma;
  TIMED(sigma = singular_value(steps, rows, cols, a, x, y));
  printf("sigma %a\n", sigma);
  print_hash("x", x, cols * sizeof *x);
}
