// Each chunk finds its own state of a linear congruential generator.
// check: parallel
#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))

KERNEL uint64_t two_draws(long n, uint64_t state, double *x) {
  for (long i = 0; i < n; i++) { // remark: jumping ahead
    state = state * 6364136223846793005u + 1442695040888963407u;
    double first = (double)(state >> 11);
    state = state * 6364136223846793005u + 1442695040888963407u;
    x[i] = first / (double)(state | 1);
  }
  return state;
}

KERNEL unsigned masked(int n, unsigned seed, int *hits, double *total) {
  int count = 0;
  double sum = 0;
  for (int i = 0; i < n; i++) { // remark: jumping ahead
    double x = seed / 3e9, y = 1 / (1 + x) / (2 + x) / (3 + x) / (4 + x) / (5 + x) / (6 + x);
    seed = (seed * 1103515245u + 12345) & 0x7fffffff;
    count += seed % 3 == 0, sum += y;
  }
  *hits = count, *total = sum;
  return seed;
}

KERNEL unsigned sometimes(int n, unsigned seed, double *x) {
  for (int i = 0; i < n; i++) { // missed: from the one before
    if (seed & 256) seed = seed * 69069 + 1;
    x[i] = seed = seed * 69069 + 1;
  }
  return seed;
}

KERNEL unsigned narrowed_midway(int n, unsigned seed, double *x) {
  for (int i = 0; i < n; i++) x[i] = seed = ((seed * 69069 + 1) & 0xffff) * 5 + 3; // missed: from the one before
  return seed;
}

int main(void) {
  static double x[40000];
  static const int sizes[] = {0, 1, 2, 129, 40000};
  for (volatile int trial = 0; trial < 5; trial++) {
    int n = sizes[trial], hits;
    double total;
    printf("%llx", (unsigned long long)two_draws(n, 99, x));
    for (int i = 0; i < n; i += 97) printf(i % 5 ? "" : " %a", x[i]);
    printf(" %x", masked(n, 0xfedcba98, &hits, &total));
    printf(" %d %a %x %x\n", hits, total, sometimes(n, 5, x), narrowed_midway(n, 5, x));
  }
}
