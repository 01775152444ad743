#include "tally.h"

int main() {
  const long n = 100000;
  long *values = new long[n];
  squares(values, n);
  bool right = tally(values, n) == (n - 1) * n * (2 * n - 1) / 6;
  delete[] values;
  return !right;
}
