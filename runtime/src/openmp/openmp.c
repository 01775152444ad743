// What the openmp target adds around the GOMP calls of a loop: the number of threads, a default
// schedule, and the caller's thread state.
//
// An OpenMP library allocates in every region, keeps its threads and their stacks for good, and cannot
// be left by a jump. Where the program could notice that, weft's own scheduler does the work instead.
#include "openmp.h"
#include "../scheduler/admit.h"
#include "../system/config.h"
#include "../system/host.h"
#include "../scheduler/pool.h"
#include "../scheduler/scheduler.h"
#include "../system/spin.h"
#include "../system/stack.h"
#include "../scheduler/state.h"
#include "../system/stats.h"
#include "../system/system.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
  CHUNKS_PER_THREAD = 16,
  STACK_TOLERANCE = 16 << 10, // by which the room on the main stack differs between runs anyway
  MOST_STACK = 1 << 30,       // that a library can be expected to map
};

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

// The compiler tells of the program's own handlers. This finds those that other code has installed.
static bool has_handlers(void) {
  sigset_t async = weft_rt_async_signals();
  for (int signal = 1; signal < _NSIG; signal++)
    if (sigismember(&async, signal) == 1 && weft_rt_action_was_set(signal)) return true;
  return false;
}

static bool library_suits_process(void) {
  static _Atomic enum { UNKNOWN, NONE, SOME } handlers;
  if (!weft_rt_allocator_is_standard() || weft_rt_host_uses_signals()) return false;
  if (handlers == UNKNOWN) {
    weft_rt_read_limits();
    handlers = has_handlers() ? SOME : NONE;
  }
  return handlers == NONE;
}

// Not this thread's affinity, which OMP_PROC_BIND narrows to one CPU.
static unsigned processors(void) {
  if (!library_suits_process()) return weft_rt_affinity_cpus();
  struct weft_state state;
  weft_rt_state_capture(&state);
  int count = omp_get_num_procs();
  weft_rt_state_finish(&state);
  return count > 1 ? (unsigned)count : 1;
}

uint64_t weft_rt_omp_workers(void) { return weft_rt_settle_workers(processors); }

bool weft_rt_omp_in_team(void) { return library_suits_process() && weft_rt_omp_depth; }

uint64_t weft_rt_omp_worker_number(void) {
  return weft_rt_omp_in_team() ? (uint64_t)omp_get_thread_num() : weft_rt_worker_number();
}

void weft_rt_omp_shield(void *unused) {
  (void)unused;
  static _Thread_local bool shielded;
  if (shielded || omp_get_thread_num() == 0) return;
  weft_rt_block_async_signals(NULL);
  shielded = true;
}

// Lowers *least to the room on the stack of a thread of the team.
static void measure_stack(void *least) {
  if (omp_get_thread_num() == 0) return;
  weft_rt_omp_shield(NULL);
  if (!weft_rt_stack.high) weft_rt_stack = weft_rt_find_stack();
  _Atomic size_t *shared = least;
  size_t room = weft_rt_stack.high ? WEFT_HERE - weft_rt_stack.low : 0, seen = *shared;
  while (room < seen && !atomic_compare_exchange_weak(shared, &seen, room)) {}
}

// A library that cannot start a thread ends the process, so weft's own pool tries first.
static bool threads_can_start(void) {
  static atomic_bool lock;
  weft_lock(&lock);
  bool can = weft_rt_admit(true, true) == WEFT_SHARED && weft_rt_pool_is_full(0);
  if (can) weft_rt_drain_pool();
  weft_unlock(&lock);
  return can;
}

// Starts the calling thread's team, and returns the room that the others have on their stacks, or 0.
static size_t start_team(void) {
  if (!threads_can_start()) return 0;
  struct weft_state state; // starting a library may disturb it
  weft_rt_state_capture(&state);
  sigset_t mask; // new threads inherit it
  weft_rt_block_async_signals(&mask);
  _Atomic size_t room = MOST_STACK;
  GOMP_parallel(measure_stack, (void *)&room, (unsigned)weft_rt_omp_workers(), 0);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  weft_rt_state_finish(&state);
  return room;
}

static bool team_has_stack(void) {
  static _Thread_local bool looked;
  static _Thread_local size_t team_room; // with the tolerance, so 0 only before the team starts
  if (!looked) {
    looked = true;
    weft_rt_read_limits();
    weft_rt_stack = weft_rt_find_stack();
  }
  if (!weft_rt_is_on_known_stack(WEFT_HERE) || weft_rt_memory_is_limited()) return false;
  size_t room = WEFT_HERE - weft_rt_stack.low;
  if (weft_is_cramped(room) || room > MOST_STACK) return false;
  if (!team_room) team_room = start_team() + STACK_TOLERANCE;
  return room <= team_room;
}

bool weft_rt_omp_may_start(void) {
  int saved = errno;
  bool may = weft_rt_omp_workers() > 1 && !forked && library_suits_process() && !weft_rt_memory_is_limited() &&
             !weft_current() && !weft_fpenv_traps() && !omp_in_parallel() && team_has_stack();
  errno = saved;
  return may;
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
                           uint64_t options) {
  if (!count) return 0;
  uint64_t grain = options & ~WEFT_LOOP_ALLOCATES;
  bool divisible = count > 1 && count > grain && count <= LONG_MAX / 2; // GOMP counts in longs
  bool in_team = weft_rt_omp_in_team();
  if (!in_team && !(divisible && weft_rt_omp_may_start())) {
    weft_rt_parallel_for(body, ctx, count, options);
    return 0;
  }
  weft_count(&weft_rt_stats.parallel_loops);
  if (in_team) {
    weft_rt_omp_loop_as_tasks(body, ctx, count, !divisible ? count : grain ? grain : default_chunk(count));
    return 0;
  }
  weft_rt_state_capture(&loop->state);
  loop->body = body;
  loop->ctx = ctx;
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
