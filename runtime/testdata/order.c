// Prints the order in which a loop's iterations run.
#include "check.h"

static void print(void *unused, uint64_t lo, uint64_t hi) {
  (void)unused;
  for (uint64_t i = lo; i < hi; i++) printf("%d", (int)i);
}

int main(void) {
  for (uint64_t count = 0; count < 70; count++) check_each_runs_once(count, 0);
  parallel_for(print, NULL, 10, 0);
}
