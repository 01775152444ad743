// What spawns promise beyond their results. The checks that need several workers hang without them.
#include "spawn.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <sys/resource.h>

static void nothing(void *unused) { (void)unused; }

static void one_worker_offers_nothing(void) {
  uint64_t mark = 0;
  SPAWN(mark, nothing, (int){0});
  CHECK(!mark && !weft_rt_eager);
}

struct party {
  atomic_uint arrived;
  unsigned size;
  atomic_bool present[64];
};

static void join_party(void *ctx) {
  struct party *party = *(struct party **)ctx;
  CHECK(!atomic_exchange(&party->present[worker_number()], true));
  party->arrived++;
  while (party->arrived < party->size) sched_yield();
}

// Long tasks run at once, even after many that were not worth offering.
static void long_tasks_run_at_once(unsigned size, unsigned after) {
  struct party *party = &(struct party){.size = size};
  uint64_t mark = 0;
  while (after--) SPAWN(mark, nothing, (int){0});
  sync_region(&mark);
  for (unsigned i = 0; i < size; i++) SPAWN(mark, join_party, party);
  sync_region(&mark);
}

static void disturb(void *done) {
  CHECK(fegetround() == FE_UPWARD && errno == EDOM);
  volatile double zero = 0, infinity = 1 / zero;
  (void)infinity;
  errno = ERANGE;
  **(atomic_bool **)done = true;
}

static void thread_state_follows(bool stolen, int later_error) {
  uint64_t mark = 0;
  atomic_bool flag = false, *done = &flag;
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
  errno = EDOM;
  SPAWN(mark, disturb, done);
  fesetround(FE_DOWNWARD);
  while (stolen && !*done) sched_yield();
  if (later_error) errno = later_error;
  sync_region(&mark);
  CHECK(errno == (later_error ? later_error : ERANGE));
  CHECK(fegetround() == FE_DOWNWARD && fetestexcept(FE_DIVBYZERO));
  fesetround(FE_TONEAREST);
}

static struct hash sequence;

static void add_to_sequence(void *x) { hash_add(hash_view(&sequence), *(uint64_t *)x); }

static long peak_kib(void) {
  struct rusage usage;
  CHECK(!getrusage(RUSAGE_SELF, &usage));
  return usage.ru_maxrss;
}

// Waiting until this thread is eager has every one of them offered, and so stolen.
static void many_spawns_take_little_memory(uint64_t count, bool all_stolen) {
  struct hash want = sequence;
  long before = peak_kib();
  uint64_t mark = 0;
  for (uint64_t i = 0; i < count; i++) {
    while (all_stolen && !weft_rt_eager) sched_yield();
    SPAWN(mark, add_to_sequence, i);
    hash_add(&want, i);
  }
  sync_region(&mark);
  CHECK(sequence.value == want.value);
  CHECK(__has_feature(thread_sanitizer) || peak_kib() - before < 8 * 1024);
}

// A task that does not use a reducer is still outstanding when its life ends.
static void reducer_ends_before_sync(void) {
  uint64_t mark = 0;
  struct hash outer = {0, 1};
  SPAWN(mark, nothing, (int){0});
  weft_rt_reducer_begin(&outer);
  SPAWN(mark, nothing, (int){0});
  hash_add(hash_view(&outer), 5);
  weft_rt_reducer_end(&outer);
  CHECK(outer.value == 5);
  sync_region(&mark);
}

enum { DEPTH = 10000, SERIAL_FRAME = 128 };

static void descend(void *depth) {
  uint64_t mark = 0;
  if (*(int *)depth < DEPTH) SPAWN(mark, descend, (int){*(int *)depth + 1});
  sync_region(&mark);
}

static void *descend_from_top(void *unused) {
  descend(&(int){0});
  return unused;
}

static void recursion_fits_a_small_stack(void) {
  pthread_attr_t attr;
  pthread_t thread;
  CHECK(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 2 * DEPTH * SERIAL_FRAME));
  CHECK(!pthread_create(&thread, &attr, descend_from_top, NULL) && !pthread_join(thread, NULL));
}

enum { SPAWNS_PER_SCALE = 40 };

int main(void) {
  unsigned count = (unsigned)workers();
  if (count == 1) one_worker_offers_nothing();
  if (count > 1) {
    long_tasks_run_at_once(2, 0);
    long_tasks_run_at_once(count, 1000);
  }
  for (int i = 0; i < 4; i++) thread_state_follows(count > 1 && i % 2, i / 2 * EILSEQ);
  uint64_t scale = __has_feature(thread_sanitizer) ? 1000 : 25000; // there, memory is not measured
  many_spawns_take_little_memory(SPAWNS_PER_SCALE * scale, false);
  if (count == 2) many_spawns_take_little_memory(scale, true);
  reducer_ends_before_sync();
  if (!__has_feature(thread_sanitizer)) recursion_fits_a_small_stack();
}
