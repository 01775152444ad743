// Runs as many loops as the first argument says, and prints the nanoseconds that each took. With a
// second argument, every worker must take part in every loop; otherwise the loops are empty.
#include "check.h"

#include <time.h>

static void empty(void *ctx, uint64_t lo, uint64_t hi) { (void)ctx, (void)lo, (void)hi; }

static void meet(void *arrived, uint64_t lo, uint64_t hi) {
  *(atomic_uint *)arrived += hi - lo;
  while (*(atomic_uint *)arrived < workers()) {}
}

static double run(long loops, bool all) {
  for (long i = 0; i < loops; i++) {
    atomic_uint arrived = 0;
    if (all) parallel_for(meet, &arrived, workers(), 1);
    else parallel_for(empty, NULL, 1000, 0);
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv) {
  long loops = atol(argv[1]);
  double start = run(100, argc > 2);
  printf("%f\n", (run(loops, argc > 2) - start) / loops);
}
