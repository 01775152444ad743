// The R of A = Q R, in place, by Householder reflections.
#include <math.h>

#include "kernel.h"

void triangularise(int rows, int cols, double a[rows][cols], double v[rows]) {
  for (int k = 0; k < cols; k++) {
    double square = 0;
    for (int i = k; i < rows; i++) {
      v[i] = a[i][k];
      square += v[i] * v[i];
    }
    double norm = copysign(sqrt(square), v[k]);
    v[k] += norm;
    double scale = 1 / (norm * v[k]);
    for (int j = k; j < cols; j++) {
      double dot = 0;
      for (int i = k; i < rows; i++) dot += v[i] * a[i][j];
      for (int i = k; i < rows; i++) a[i][j] -= scale * dot * v[i];
    }
  }
}

int main(int argc, char **argv) {
  int rows = SIZE(79, 1000), cols = SIZE(66, 850);
  void *a = random_doubles(rows * cols), *v = zeros(rows, sizeof(double));
  TIMED(triangularise(rows, cols, a, v));
  print_hash("r", a, sizeof(double[rows][cols]));
}
