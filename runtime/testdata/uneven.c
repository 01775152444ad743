// Loops whose work lies in a few neighbouring iterations, where the scheduler has reason to expect short ones.
#include "check.h"

#include <pthread.h>
#include <unistd.h>

struct cluster {
  uint64_t lo, hi;
  _Atomic pthread_t first; // to run one of them
  atomic_bool shared;
};

// The iterations of the cluster are slow until a second thread has run one.
static void visit(void *arg, uint64_t lo, uint64_t hi) {
  struct cluster *c = arg;
  for (uint64_t i = lo; i < hi; i++) {
    if (i < c->lo || i >= c->hi) continue;
    pthread_t first = 0;
    if (!atomic_compare_exchange_strong(&c->first, &first, pthread_self()) && first != pthread_self()) c->shared = true;
    if (!c->shared) usleep(100 * 1000);
  }
}

static void check_shared(int short_runs, uint64_t count, uint64_t options, uint64_t lo, uint64_t hi) {
  struct cluster none = {0}, cluster = {.lo = lo, .hi = hi};
  for (int i = 0; i < short_runs; i++) parallel_for(visit, &none, count, options);
  parallel_for(visit, &cluster, count, options);
  CHECK(cluster.shared);
}

int main(void) {
  check_shared(0, 100000, WEFT_LOOP_OF_SPAWNS, 20010, 20030);
  check_shared(1000, 16, WEFT_LOOP_OF_SPAWNS, 0, 16);
  check_shared(100, 64, 0, 0, 32);
}
