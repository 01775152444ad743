// Prints the prices of which the benchmark prints only a hash.
#include <stdio.h>

static void print_all(const double *values, int count) {
  for (int i = 0; i < count; i++) printf("%a\n", values[i]);
}

#define printf(...) print_all(mean, n)
#include "../../../bench/everyday/black_scholes.c"
