// The threads of an OpenMP library: how many there are, and whether this program may use them.
//
// An OpenMP library allocates in every region, keeps its threads and their stacks for good, and cannot
// be left by a jump. Where the program could notice that, weft's own scheduler does the work instead.
#include "team.h"
#include "../scheduler/admit.h"
#include "../system/config.h"
#include "../system/host.h"
#include "../scheduler/loan.h"
#include "../scheduler/pool.h"
#include "../scheduler/scheduler.h"
#include "../system/spin.h"
#include "../system/stack.h"
#include "../scheduler/state.h"
#include "../system/system.h"

#include <errno.h>
#include <pthread.h>

enum {
  STACK_TOLERANCE = 16 << 10, // by which the room on the main stack differs between runs anyway
  MOST_STACK = 1 << 30,       // that a library can be expected to map
};

_Thread_local unsigned weft_rt_omp_depth;

// A forked child would wait for ever for any threads that libgomp had started, for us or not.
static bool forked;

static void after_fork(void) { forked = true; }

__attribute__((constructor(101))) static void start(void) { pthread_atfork(NULL, NULL, after_fork); }

// A program and its libraries may each hold a copy of this folder. As in scheduler.c, these references,
// through which nothing calls, make every copy whole, so that loops and spawns use the same one.
__attribute__((used)) static void (*const entry_points[])(void) = {
    (void (*)(void))weft_rt_omp_begin,
    (void (*)(void))weft_rt_omp_reserve,
};

static unsigned processors(void) { return weft_rt_library_suits_process() ? weft_rt_unbound_cpus() : weft_rt_affinity_cpus(); }

uint64_t weft_rt_omp_workers(void) { return weft_rt_settle_workers(processors); }

bool weft_rt_omp_in_team(void) { return weft_rt_library_suits_process() && weft_rt_omp_depth; }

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
  enum weft_verdict verdict = weft_rt_admit(true, true);
  bool can = verdict == WEFT_SHARED && weft_rt_pool_is_full(0);
  if (can) weft_rt_drain_pool();
  weft_unlock(&lock);
  return can || verdict == WEFT_ON_LOAN;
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

static bool team_suits_caller(void) {
  static _Thread_local bool looked;
  static _Thread_local size_t team_room; // with the tolerance, so 0 only before the team starts
  if (!looked) {
    looked = true;
    weft_rt_read_limits();
    weft_rt_stack = weft_rt_find_stack();
  }
  if (!weft_rt_is_on_known_stack(WEFT_HERE) || weft_rt_memory_is_limited()) return false;
  // When a thread ends, libomp frees the memory of its tasks, which the others of its team still have in their free lists.
  if (weft_rt_stack.kind != WEFT_MAIN_STACK && weft_rt_has_libomp()) return false;
  size_t room = WEFT_HERE - weft_rt_stack.low;
  if (weft_is_cramped(room) || room > MOST_STACK) return false;
  if (!team_room) team_room = start_team() + STACK_TOLERANCE;
  return room <= team_room;
}

bool weft_rt_omp_may_start(void) {
  if (weft_rt_omp_workers() == 1) return false;
  int saved = errno;
  bool may = !forked && weft_rt_library_suits_process() && weft_omp_team_size() > 1 && !weft_rt_memory_is_limited() &&
             !weft_current() && !weft_fpenv_traps() && !omp_in_parallel() && team_suits_caller();
  errno = saved;
  return may;
}
