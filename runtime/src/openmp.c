// What the openmp target adds around the GOMP calls of a loop: the number of threads, a default
// schedule, and the caller's thread state.
#include "openmp.h"
#include "config.h"
#include "state.h"
#include "stats.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

enum { CHUNKS_PER_THREAD = 16 };

struct weft_omp_loop {
  weft_body *body;
  void *ctx;
  unsigned user_kind; // the program's own schedule, while ours replaces it
  int user_chunk;
  struct weft_state state;
};

static_assert(sizeof(struct weft_omp_loop) <= WEFT_OMP_LOOP_SIZE, "compiled code reserves too little");
static_assert(alignof(struct weft_omp_loop) <= WEFT_OMP_LOOP_ALIGN, "compiled code aligns too little");

_Thread_local unsigned weft_rt_omp_depth;

static bool schedule_given;

// A forked child would wait for ever for any threads that libgomp had started, for us or not.
static bool forked;

static void after_fork(void) { forked = true; }

__attribute__((constructor(101))) static void start(void) {
  const char *schedule = getenv("OMP_SCHEDULE");
  schedule_given = schedule && *schedule;
  pthread_atfork(NULL, NULL, after_fork);
}

// Not this thread's affinity, which OMP_PROC_BIND narrows to one CPU.
static unsigned processors(void) {
  struct weft_state state;
  weft_rt_state_capture(&state);
  int count = omp_get_num_procs();
  weft_rt_state_finish(&state);
  return count > 1 ? (unsigned)count : 1;
}

uint64_t weft_rt_omp_workers(void) { return weft_rt_settle_workers(processors); }

uint64_t weft_rt_omp_worker_number(void) { return weft_rt_omp_depth ? (uint64_t)omp_get_thread_num() : 0; }

bool weft_rt_omp_may_start(void) {
  int saved = errno;
  bool may = !forked && weft_rt_omp_workers() > 1 && !omp_in_parallel();
  errno = saved;
  return may;
}

void weft_rt_omp_shield(void *unused) {
  (void)unused;
  static _Thread_local bool shielded;
  if (shielded || omp_get_thread_num() == 0) return;
  weft_rt_block_async_signals(NULL);
  shielded = true;
}

// New threads inherit the mask of the thread that starts them.
void weft_rt_omp_prepare_team(void) {
  static _Thread_local bool started;
  if (started) return;
  started = true;
  sigset_t mask;
  weft_rt_block_async_signals(&mask);
  GOMP_parallel(weft_rt_omp_shield, NULL, (unsigned)weft_rt_omp_workers(), 0);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// libgomp's default deals out single iterations, and libomp's does not balance.
static void set_default_schedule(struct weft_omp_loop *loop, uint64_t chunk) {
  omp_get_schedule(&loop->user_kind, &loop->user_chunk);
  omp_set_schedule(SCHEDULE_DYNAMIC, chunk < INT_MAX ? (int)chunk : INT_MAX);
}

static uint64_t default_chunk(uint64_t count) {
  return (count - 1) / (weft_rt_omp_workers() * CHUNKS_PER_THREAD) + 1;
}

unsigned weft_rt_omp_begin(struct weft_omp_loop *loop, weft_body *body, void *ctx, uint64_t count,
                           uint64_t grain) {
  if (!count) return 0;
  weft_count(&weft_rt_stats.parallel_loops);
  bool divisible = count > 1 && count > grain && count <= LONG_MAX / 2; // GOMP counts in longs
  if (divisible && weft_rt_omp_depth) {
    weft_rt_omp_loop_as_tasks(body, ctx, count, grain ? grain : default_chunk(count));
    return 0;
  }
  if (!divisible || !weft_rt_omp_may_start()) {
    body(ctx, 0, count);
    return 0;
  }
  weft_rt_state_capture(&loop->state);
  loop->body = body;
  loop->ctx = ctx;
  weft_rt_omp_prepare_team();
  if (!schedule_given) set_default_schedule(loop, grain ? grain : default_chunk(count));
  return (unsigned)weft_rt_omp_workers();
}

void weft_rt_omp_run(struct weft_omp_loop *loop, uint64_t lo, uint64_t hi) {
  weft_rt_omp_shield(NULL);
  weft_omp_enter();
  if (lo < hi) weft_rt_state_run(&loop->state, loop->body, loop->ctx, lo, hi);
  weft_omp_leave();
}

void weft_rt_omp_end(struct weft_omp_loop *loop) {
  if (!schedule_given) omp_set_schedule(loop->user_kind, loop->user_chunk);
  weft_rt_state_finish(&loop->state);
}
