// Every iteration runs once: for any count and grain, nested, and from several threads at once.
#include "check.h"

#include <pthread.h>

static void *random_loops(void *arg) {
  unsigned seed = (unsigned)(uintptr_t)arg;
  for (int round = 0; round < 100; round++) {
    uint64_t count = rand_r(&seed) % (1 << rand_r(&seed) % 15);
    check_each_runs_once(count, rand_r(&seed) % 2 ? 0 : rand_r(&seed) % 100);
  }
  return NULL;
}

struct tree {
  int depth;
  long leaves[5];
};

static long count_leaves(int depth);

static void descend(void *arg, uint64_t lo, uint64_t hi) {
  struct tree *t = arg;
  for (uint64_t i = lo; i < hi; i++) t->leaves[i] = count_leaves(t->depth - 1);
}

static long count_leaves(int depth) {
  if (!depth) return 1;
  struct tree t = {.depth = depth};
  parallel_for(descend, &t, 5, 0);
  return t.leaves[0] + t.leaves[1] + t.leaves[2] + t.leaves[3] + t.leaves[4];
}

static void *nested_loops(void *arg) {
  CHECK(count_leaves(6) == 15625);
  return random_loops(arg);
}

static void measure(void *total, uint64_t lo, uint64_t hi) { *(_Atomic uint64_t *)total += hi - lo; }

static void check_total(uint64_t count, uint64_t grain) {
  _Atomic uint64_t total = 0;
  parallel_for(measure, &total, count, grain);
  CHECK(total == count);
}

int main(void) {
  nested_loops(NULL);
  for (int round = 0; round < 2000; round++) check_each_runs_once(round % 2 ? 9 : 600, round % 4 < 2 ? 0 : 256); // they prove brief
  check_total(UINT64_MAX, 0);
  check_total(UINT64_MAX, UINT64_C(1) << 61);
  check_total((UINT64_C(1) << 32) + 1, 0);
  check_total(10, UINT64_MAX);

  pthread_t threads[3];
  for (uintptr_t i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, nested_loops, (void *)(i + 1)));
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
