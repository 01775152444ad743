// After a parallel region libomp's threads spin for 200 ms, and the pool's would have to fight them for the
// CPUs. To make them sleep at once would add a wake-up to each of the program's own regions. So the
// scheduler opens a libomp region around its outermost one, and the team works in place of the pool.
//
// The references are weak: a program without libomp never comes here.
#include "loan.h"
#include "../system/host.h"
#include "../system/stack.h"
#include "pool.h"
#include "state.h"
#include "worker.h"

#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL void GOMP_parallel_start(void (*run)(void *), void *arg, unsigned threads);
OPTIONAL void GOMP_parallel_end(void);
OPTIONAL int omp_get_num_procs(void);
OPTIONAL int omp_get_proc_bind(void);
OPTIONAL int omp_get_thread_num(void);
OPTIONAL int __kmpc_global_num_threads(void *location);
OPTIONAL size_t kmp_get_stacksize_s(void);

unsigned weft_rt_unbound_cpus(void) {
  if (!omp_get_num_procs) return weft_rt_affinity_cpus();
  struct weft_state state; // starting a library may disturb it
  weft_rt_state_capture(&state);
  int count = omp_get_num_procs();
  weft_rt_state_finish(&state);
  return count > 1 ? (unsigned)count : 1;
}

// The compiler tells of the program's own handlers. This finds those that other code has installed.
static bool has_handlers(void) {
  sigset_t async = weft_rt_async_signals();
  for (int signal = 1; signal < _NSIG; signal++)
    if (sigismember(&async, signal) == 1 && weft_rt_action_was_set(signal)) return true;
  return false;
}

bool weft_rt_library_suits_process(void) {
  static _Atomic enum { UNKNOWN, NONE, SOME } handlers;
  if (!weft_rt_allocator_is_standard() || weft_rt_host_uses_signals()) return false;
  if (handlers == UNKNOWN) {
    weft_rt_read_limits();
    handlers = has_handlers() ? SOME : NONE;
  }
  return handlers == NONE;
}

bool weft_rt_has_libomp(void) { return __kmpc_global_num_threads && kmp_get_stacksize_s && GOMP_parallel_start; }

bool weft_rt_libomp_has_cpus(void) {
  if (!weft_rt_has_libomp()) return false;
  if (weft_rt_workers() > WEFT_MAX_WORKERS / 2) return false; // no room for the team's workers
  return __kmpc_global_num_threads(NULL) > 1 || (weft_rt_thread.limit && omp_get_proc_bind());
}

bool weft_rt_libomp_has_stack(size_t room) { return room <= kmp_get_stacksize_s(); }

static void help_as(struct weft_worker *root, unsigned rank) {
  if (!weft_rt_is_registered() && !weft_rt_register()) return;
  if (!weft_rt_stack.high) weft_rt_stack = weft_rt_find_stack();
  weft_rt_serve_on_loan(root, rank);
}

static void help(void *root) { help_as(root, (unsigned)omp_get_thread_num()); }

static void help_alone(void *root) {
  unsigned rank = (unsigned)omp_get_thread_num();
  GOMP_parallel_start(help, NULL, 1);
  help_as(root, rank);
  GOMP_parallel_end();
}

void weft_rt_end_parallel(void (*end)(void)) {
  int saved = errno;
  struct weft_fpenv wanted = weft_fpenv_get();
  end();
  struct weft_fpenv now = weft_fpenv_get();
  weft_fpenv_switch(&now, &wanted);
  errno = saved;
}

static void return_team(void) { weft_rt_end_parallel(GOMP_parallel_end); }

static void return_hidden_team(void) {
  return_team();
  return_team();
}

struct weft_worker *weft_rt_enter_on_loan(bool hidden) {
  weft_rt_set_up_pool(weft_rt_unbound_cpus);
  unsigned size = weft_limited(weft_rt_pool.size);
  struct weft_worker *root = weft_rt_open_loan(size, hidden ? return_hidden_team : return_team);
  if (!root) return NULL;
  int saved = errno;
  GOMP_parallel_start(hidden ? help_alone : help, root, size);
  if (hidden) GOMP_parallel_start(help, NULL, 1); // which calls nothing, as the caller is the whole team
  errno = saved;
  return root;
}
