// Division by a value that the loop does not change, which new code does by multiplying.
#include "show.h"

#include <limits.h>

enum { N = 700 };
static int x[N], results[4][N];

APART void divide(int n, int d) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    if (d == 0) continue;
    if (d != -1 || x[i] != INT_MIN) results[0][i] = x[i] / d, results[1][i] = x[i] % d;
    results[2][i] = (unsigned)x[i] / d, results[3][i] = (unsigned)x[i] % d;
  }
}

// The divisor is itself a quotient, which the outer loop changes.
APART void nested(int n, int d) {
  for (int row = 0; row < 4; row++) {
    int own = (row + 1000) / d;
    for (int i = 0; i < n; i++) results[row][i] = i ? results[row][i - 1] / own + x[i] / 2 : 0;
  }
}

static unsigned next(void) {
  static unsigned long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
}

// Quotients change at the multiples of d, and are hardest to get right at the greatest.
static void try(unsigned d) {
  volatile int n = N;
  for (volatile int i = 0; i < n; i++) {
    unsigned any = i < 60 ? (unsigned[]){0, INT_MAX, INT_MIN, UINT_MAX}[i / 15] : next() >> next() % 32;
    unsigned size = (int)d < 0 && i & 1 ? -d : d, near = (i % 5 && d ? any - any % size : any) + i % 3 - 1;
    x[i] = i & 2 ? near : -near;
  }
  divide(n, d);
  SHOW(results);
}

int main(void) {
  for (volatile int bit = 0; bit < 32; bit++)
    for (int off = -1; off <= 1; off++) try((1u << bit) + off), try(-(1u << bit) + off), try(next() >> bit);
  volatile int n = N, d = 7;
  nested(n, d);
  SHOW(results);
}
