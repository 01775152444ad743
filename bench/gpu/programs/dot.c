// A sum of products of integers. The work is one read of each.
#include "measure.h"

static inline unsigned dot(int n, const unsigned *x, const unsigned *y, unsigned sum) {
  for (int i = 0; i < n; i++) sum += x[i] * y[i]; // hot
  return sum;
}

RIVALLED double correlate(int rounds, int n, const unsigned *x, const unsigned *y, unsigned *result) {
  unsigned sum = *result;
  double time = TIME_ROUNDS(rounds, sum = dot(n, x, y, sum));
  *result = sum;
  return time;
}

int main(int argc, char **argv) {
  int n = SIZE(3001, 1 << 25);
  unsigned *x = zeros(n, sizeof *x), *y = zeros(n, sizeof *y), sum = 0;
  for (int i = 0; i < n; i++) x[i] = (unsigned)(uniform() * 0x1p32), y[i] = (unsigned)(uniform() * 0x1p32);
  MEASURE(n * (sizeof *x + sizeof *y), "GB/s", correlate(ROUNDS(50), n, x, y, &sum));
  PRINT_RESULT(&sum, 1);
}
