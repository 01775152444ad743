// C = alpha A B + beta C, on flat arrays, each element a dot product.
#include "kernel.h"

void gemm(int rows, int cols, int depth, double alpha, const double *a, const double *b, double beta, double *c) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      double dot = 0;
      for (int k = 0; k < depth; k++) dot += a[i * depth + k] * b[k * cols + j];
      c[i * cols + j] = alpha * dot + beta * c[i * cols + j];
    }
}

int main(int argc, char **argv) {
  int rows = SIZE(67, 900), cols = SIZE(71, 850), depth = SIZE(45, 950);
  double *a = random_doubles(rows * depth), *b = random_doubles(depth * cols), *c = random_doubles(rows * cols);
  TIMED(gemm(rows, cols, depth, uniform(), a, b, uniform(), c));
  print_hash("c", c, rows * cols * sizeof *c);
}
