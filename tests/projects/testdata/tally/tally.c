#include "tally.h"

#include <cilk/cilk.h>

long tally(const long *values, int n) {
  if (n < 2) return n ? values[0] : 0;
  long left = cilk_spawn tally(values, n / 2);
  long right = tally(values + n / 2, n - n / 2);
  cilk_sync;
  return left + right;
}
