// Runs as many parallel loops as the argument says. Their iterations do nothing, though no compiler
// can tell.
#include "tasks.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void nothing(void) {}

static void (*volatile iteration)(void) = nothing;
static volatile int iterations = 64;

static long run(long loops) {
  for (long round = 0; round < loops; round++) {
    int count = iterations;
    FOR (int i = 0; i < count; i++) iteration();
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv) {
  long start = run(100); // by when the threads are up
  fprintf(stderr, "kernel: %ld ns\n", run(atol(argv[1])) - start);
}
