// Says whether any iteration ran on another thread's stack. Its argument, unless 0, is for omp_set_num_threads.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, ROUNDS = 300 };
static double sums[N];
static intptr_t stacks[N];

int main(int argc, char **argv) {
  int threads = argc > 1 ? atoi(argv[1]) : 0, shared = 0;
  if (threads) omp_set_num_threads(threads);
  // Other threads need only get a turn at some time.
  for (int round = 0; round < (omp_get_max_threads() > 1 ? 100 * ROUNDS : ROUNDS) && !shared; round++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
      char here;
      stacks[i] = (intptr_t)&here;
      for (int k = 0; k < 200; k++) sums[i] = sin(sums[i] + k);
    }
    for (int i = 0; i < N; i++) shared |= labs(stacks[i] - (intptr_t)&threads) > 1 << 20;
  }
  printf("shared: %s\n", shared ? "true" : "false");
}
