// On a card of 1 MiB the second allocation must succeed too, and the loops then run on the CPU.
#include <stdio.h>
#include <stdlib.h>

static double *ramp(long n, int first) {
  double *x = malloc(n * sizeof *x);
  if (!x) puts("malloc failed"), exit(1);
  for (long i = 0; i < n; i++) x[i] = i * 0.5 + first;
  return x;
}

int main(int argc, char **argv) {
  for (long n = 1000; n <= 1000000; n *= 1000) printf("%g\n", ramp(n, argc)[rand() % n]);
}
