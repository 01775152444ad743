// Once libomp has threads the scheduler starts none, with or without a limit, and the team is as it was afterwards.
#include "process.h"

#include <sys/resource.h>

int omp_get_max_threads(void);
int omp_in_parallel(void);

static void in_team(uint64_t i) { CHECK(i < workers() && omp_in_parallel() == (workers() > 1)); }

int omp_get_num_threads(void);
int omp_get_thread_num(void);
void GOMP_barrier(void);

// Unknown code finds itself in a team of one, as it would outside the loop.
static void use_openmp(uint64_t i) {
  in_team(i);
  CHECK(omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
  if (i == 0) GOMP_barrier();
}

int main(void) {
  struct rlimit stack; // libomp's threads get as much, up to a point
  CHECK(!getrlimit(RLIMIT_STACK, &stack));
  bool fits = stack.rlim_cur <= 64 * MIB;
  int threads = omp_get_max_threads();
  CHECK(workers() <= (uint64_t)threads);
  for (int round = 0; round < 100; round++) {
    weft_rt_limit_workers(round % 2 || !fits ? threads : 0);
    on_every_worker(in_team);
    CHECK(!omp_in_parallel() && omp_get_max_threads() == threads);
  }
  weft_rt_limit_workers(0);
  for (int round = 0; fits && round < 100; round++)
    parallel_for(attend, &(struct meeting){.visit = use_openmp}, workers(), 1 | WEFT_LOOP_ALLOCATES);
  CHECK(!omp_in_parallel() && thread_count() == threads);
}
