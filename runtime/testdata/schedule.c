// Prints the size of a loop's first chunk, and checks that the program's own schedule survives.
#include "check.h"

void omp_get_schedule(unsigned *kind, int *chunk);

static void print_first(void *unused, uint64_t lo, uint64_t hi) {
  (void)unused;
  if (lo == 0) printf("%d\n", (int)hi);
}

int main(void) {
  unsigned kind[2];
  int chunk[2];
  omp_get_schedule(&kind[0], &chunk[0]);
  parallel_for(print_first, NULL, 3200, 0);
  omp_get_schedule(&kind[1], &chunk[1]);
  CHECK(kind[0] == kind[1] && chunk[0] == chunk[1]);
}
