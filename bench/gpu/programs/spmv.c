// y += A x for a banded sparse matrix in CSR form, with ragged rows. The work is one pass over each array.
#include "measure.h"

enum { LONGEST_ROW = 32, WIDEST_GAP = 64 };

static inline void product(int n, const int *first, const int *column, const double *value, const double *x, double *y) {
  for (int i = 0; i < n; i++) { // hot
    double sum = 0;
    for (int k = first[i]; k < first[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] += sum;
  }
}

RIVALLED double multiply_sparse(int rounds, int n, const int *first, const int *column, const double *value,
                                const double *x, double *restrict y) {
  return TIME_ROUNDS(rounds, product(n, first, column, value, x, y));
}

int main(int argc, char **argv) {
  int n = SIZE(211, 2000000);
  int *first = zeros(n + 1, sizeof *first);
  for (int i = 0; i < n; i++) first[i + 1] = first[i] + (int)(uniform() * LONGEST_ROW);
  int entries = first[n], *column = zeros(entries, sizeof *column);
  for (int i = 0; i < n; i++)
    for (int k = first[i], at = i; k < first[i + 1]; k++) column[k] = at = (at + 1 + (int)(uniform() * WIDEST_GAP)) % n;
  double *value = random_doubles(entries), *x = random_doubles(n), *y = random_doubles(n);
  size_t bytes = entries * (sizeof *column + sizeof *value) + n * (sizeof *first + sizeof *x + 2 * sizeof *y);
  MEASURE(bytes, "GB/s", multiply_sparse(ROUNDS(50), n, first, column, value, x, y));
  PRINT_RESULT(y, n);
}
