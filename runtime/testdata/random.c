// Runs a random tree of spawns, syncs, loops and reducers, whose seed is the first argument, and
// compares it with the same tree run serially. Some seeds run it on several threads at once. It
// prints how many nodes the pool's workers ran.
#include "spawn.h"

#include <pthread.h>
#include <unistd.h>

enum { REDUCERS = 11, MAX_STEPS = 6, MAX_CALLERS = 3, TREES = 3 };

struct node {
  uint64_t seed;
  unsigned budget;
  bool parallel;
  struct hash *shared; // REDUCERS of them
  struct hash *local;  // an ancestor's
  uint64_t *result;
};

struct large_node {
  struct node node;
  char ballast[300];
};

static atomic_uint visits_by_thieves;

static uint64_t next(uint64_t *seed) {
  uint64_t x = *seed += 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 31) * 0xd6e8feb86659fd93u;
  return x ^ x >> 32;
}

static void emit(const struct node *n, struct hash *reducer, uint64_t x) {
  hash_add(n->parallel ? hash_view(reducer) : reducer, x);
}

static void visit(void *node);

static void iterate(void *node, uint64_t lo, uint64_t hi) {
  for (uint64_t i = lo, result; i < hi; i++) {
    struct node child = *(struct node *)node;
    child.seed += i;
    child.result = &result;
    visit(&child);
    emit(&child, child.local, result);
  }
}

static void run_loop(struct node body, uint64_t choice) {
  uint64_t count = 1 + choice % (body.budget + 1) % 200;
  body.budget /= count;
  if (body.parallel)
    parallel_for(iterate, &body, count, choice / 1000 % 3);
  else
    iterate(&body, 0, count);
}

static void visit_and_emit(void *node) { iterate(node, 0, 1); }

static void spawn_many(uint64_t *mark, struct node child) {
  unsigned count = child.budget % 500;
  for (child.budget = 0; count--; child.seed++)
    if (child.parallel)
      spawn(mark, visit_and_emit, &child, sizeof child);
    else
      visit_and_emit(&child);
}

// Two sync regions overlap freely.
static void step(struct node child, uint64_t marks[2], uint64_t choice) {
  uint64_t *mark = &marks[choice >> 8 & 1];
  switch (choice % 8) {
  case 0:
    sync_region(mark);
    visit(&child);
    break;
  case 1:
    run_loop(child, choice >> 9);
    break;
  case 2:
    spawn_many(mark, child);
    break;
  case 3:
    if (child.parallel) SPAWN(*mark, visit, (struct large_node){.node = child});
    else visit(&child);
    break;
  default:
    if (child.parallel) SPAWN(*mark, visit, child);
    else visit(&child);
  }
}

static void visit(void *node) {
  struct node n = *(struct node *)node;
  uint64_t marks[2] = {0}, results[MAX_STEPS] = {0}, traits = next(&n.seed);
  CHECK(worker_number() < workers());
  if (worker_number()) atomic_fetch_add_explicit(&visits_by_thieves, 1, memory_order_relaxed);
  if (n.parallel && traits % 4096 == 0) usleep(300); // long enough for others to fall asleep
  if (n.parallel && traits % 64 == 0) sched_yield();

  struct hash own = {traits, 1};
  bool has_own = traits % 5 == 0;
  if (has_own) n.local = &own;
  if (has_own && n.parallel) weft_rt_reducer_begin(&own);
  for (unsigned i = 0, left = n.budget; left && i < MAX_STEPS; i++) {
    struct node child = n;
    child.seed = next(&n.seed);
    child.budget = i == MAX_STEPS - 1 ? left - 1 : next(&n.seed) % left;
    child.result = &results[i];
    left -= child.budget + 1;
    emit(&n, n.local, child.seed);
    step(child, marks, next(&n.seed));
  }
  emit(&n, &n.shared[traits % REDUCERS], traits);
  sync_region(&marks[0]);
  sync_region(&marks[1]);
  if (has_own && n.parallel) {
    CHECK(hash_view(&own) == &own);
    weft_rt_reducer_end(&own);
  }
  for (unsigned i = 0; i < MAX_STEPS; i++) hash_add(&own, results[i]);
  *n.result = own.value;
}

static uint64_t run(uint64_t seed, bool parallel) {
  struct hash shared[REDUCERS] = {0}, all = {0};
  uint64_t result;
  visit(&(struct node){seed, 1u << (4 + seed % 8), parallel, shared, &all, &result});
  for (unsigned i = 0; i < REDUCERS; i++) hash_add(&all, shared[i].value);
  return all.value ^ result;
}

static void *compare(void *first_seed) {
  for (uint64_t seed = (uintptr_t)first_seed, i = 0; i < TREES; i++, next(&seed))
    CHECK(run(seed, true) == run(seed, false));
  return NULL;
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  uintptr_t seed = strtoul(argv[1], NULL, 10);
  pthread_t others[MAX_CALLERS];
  unsigned count = seed % 4 == 0 ? MAX_CALLERS : 0;
  for (unsigned i = 0; i < count; i++) CHECK(!pthread_create(&others[i], NULL, compare, (void *)(seed * 7 + i)));
  compare((void *)seed);
  for (unsigned i = 0; i < count; i++) CHECK(!pthread_join(others[i], NULL));
  printf("%u\n", visits_by_thieves);
}
