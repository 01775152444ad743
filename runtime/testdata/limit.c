// A limit on the workers: loops and spawns get as many as it allows, and no more.
#include "spawn.h"

#include <unistd.h>

static atomic_uint seen, arrived; // the first has a bit for each worker
static unsigned expected;

static void visit(void *ctx) {
  (void)ctx;
  seen |= 1u << worker_number();
  usleep(200);
}

// Hangs unless the expected workers all come.
static void meet(void *ctx, uint64_t lo, uint64_t hi) {
  for (uint64_t i = lo; i < hi; i++) {
    for (arrived++; arrived < expected;) sched_yield();
    visit(ctx);
  }
}

int main(void) {
  static const struct { int limit; unsigned workers; } cases[] = {{2, 2}, {0, 5}, {1, 1}, {3, 3}, {99, 5}, {2, 2}};
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
    weft_rt_limit_workers(cases[c].limit);
    expected = cases[c].workers;
    seen = arrived = 0;
    parallel_for(meet, NULL, 40, 1);
    uint64_t mark = 0;
    for (int i = 0; i < 40; i++) SPAWN(mark, visit, i);
    sync_region(&mark);
    CHECK(seen == (1u << expected) - 1);
  }
}
