// Linked into a test, it runs a region on libomp first, and marks all that follows as OpenMP's work.
#include "../src/abi.h"

#include <limits.h>

void GOMP_parallel(void (*run)(void *), void *arg, unsigned threads, unsigned flags);

static void idle(void *arg) { (void)arg; }

__attribute__((constructor)) static void run_a_region(void) {
  GOMP_parallel(idle, 0, 0, 0);
  weft_rt_limit_workers(INT_MAX);
}
