// Fibonacci numbers with no cut-off: nothing but spawns and syncs.
#include "tasks.h"

#include <stdio.h>

static long fib(int n);

static inline void fib_into(long *result, int n) { *result = fib(n); }

static long fib(int n) {
  if (n < 2) return n;
  GROUP;
  long x, *left = &x;
  SPAWN(fib_into(left, n - 1));
  long y = fib(n - 2);
  SYNC;
  return x + y;
}

int main(int argc, char **argv) {
  long result;
  START(result = fib(argc > 1 ? 18 : 38));
  printf("%ld\n", result);
}
