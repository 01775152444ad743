// What the openmp target adds around the GOMP calls in compiled code: the number of threads, a
// default schedule, and the caller's thread state.
#include "abi.h"
#include "config.h"
#include "state.h"
#include "stats.h"

#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

// The same in libgomp and libomp. Their headers need not be installed.
enum { SCHEDULE_DYNAMIC = 2 };
void GOMP_parallel(void (*run)(void *), void *arg, unsigned threads, unsigned flags);
void omp_get_schedule(unsigned *kind, int *chunk);
void omp_set_schedule(unsigned kind, int chunk);
int omp_get_num_procs(void);
int omp_get_thread_num(void);
int omp_in_parallel(void);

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

static void shield_worker(void *unused) {
  (void)unused;
  static _Thread_local bool shielded;
  if (shielded || omp_get_thread_num() == 0) return;
  weft_rt_block_async_signals(NULL);
  shielded = true;
}

// Has OpenMP start this thread's team while signals are blocked, which new threads inherit.
static void start_team(unsigned threads) {
  static _Thread_local bool started;
  if (started) return;
  started = true;
  sigset_t mask;
  weft_rt_block_async_signals(&mask);
  GOMP_parallel(shield_worker, NULL, threads, 0);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// libgomp's default deals out single iterations, and libomp's does not balance.
static void set_default_schedule(struct weft_omp_loop *loop, uint64_t chunk) {
  omp_get_schedule(&loop->user_kind, &loop->user_chunk);
  omp_set_schedule(SCHEDULE_DYNAMIC, chunk < INT_MAX ? (int)chunk : INT_MAX);
}

unsigned weft_rt_omp_begin(struct weft_omp_loop *loop, weft_body *body, void *ctx, uint64_t count,
                           uint64_t grain) {
  if (!count) return 0;
  weft_count(&weft_rt_stats.parallel_loops);
  weft_rt_state_capture(&loop->state);
  unsigned threads = (unsigned)weft_rt_omp_workers();
  bool divisible = count > 1 && count > grain && count <= LONG_MAX / 2; // GOMP counts in longs
  if (threads == 1 || !divisible || forked || omp_in_parallel()) {
    weft_rt_state_finish(&loop->state);
    body(ctx, 0, count);
    return 0;
  }
  loop->body = body;
  loop->ctx = ctx;
  start_team(threads);
  if (!schedule_given)
    set_default_schedule(loop, grain ? grain : (count - 1) / (threads * CHUNKS_PER_THREAD) + 1);
  return threads;
}

void weft_rt_omp_run(struct weft_omp_loop *loop, uint64_t lo, uint64_t hi) {
  shield_worker(NULL);
  if (lo < hi) weft_rt_state_run(&loop->state, loop->body, loop->ctx, lo, hi);
}

void weft_rt_omp_end(struct weft_omp_loop *loop) {
  if (!schedule_given) omp_set_schedule(loop->user_kind, loop->user_chunk);
  weft_rt_state_finish(&loop->state);
}
