// C += A' B in single precision, as a sum of outer products, with restrict and size_t.
#include "kernel.h"

void add_product(size_t n, size_t depth, const float *restrict a, const float *restrict b, float *restrict c) {
  for (size_t k = 0; k < depth; k++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++) c[i * n + j] += a[k * n + i] * b[k * n + j];
}

int main(int argc, char **argv) {
  size_t n = SIZE(69, 1700), depth = SIZE(43, 1500);
  float *a = zeros(depth * n, sizeof *a), *b = zeros(depth * n, sizeof *b), *c = zeros(n * n, sizeof *c);
  for (size_t i = 0; i < depth * n; i++) a[i] = uniform(), b[i] = uniform() - 0.5;
  TIMED(add_product(n, depth, a, b, c));
  print_hash("c", c, n * n * sizeof *c);
}
