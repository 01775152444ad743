// C += A B on square matrices of REAL, in a function named MULTIPLY.
#include "measure.h"

static inline void product(int n, const REAL *restrict a, const REAL *restrict b, REAL *restrict c) {
  for (int i = 0; i < n; i++) // hot
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

RIVALLED double MULTIPLY(int rounds, int n, const REAL *restrict a, const REAL *restrict b, REAL *restrict c) {
  return TIME_ROUNDS(rounds, product(n, a, b, c));
}

static REAL *random_matrix(int n) {
  REAL *m = zeros(n * n, sizeof *m);
  for (int i = 0; i < n * n; i++) m[i] = 2 * uniform() - 1;
  return m;
}

int main(int argc, char **argv) {
  int n = SIZE(45, 4096);
  REAL *a = random_matrix(n), *b = random_matrix(n), *c = random_matrix(n);
  MEASURE(2.0 * n * n * n, "GFLOP/s", MULTIPLY(ROUNDS(6), n, a, b, c));
  PRINT_RESULT(c, n * n);
}
