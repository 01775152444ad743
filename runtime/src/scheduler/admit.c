// To work alone is always right, so a caller does so wherever the program could tell the difference.
// The usual case costs a few loads. The slow steps are to find the caller's stack, to register it, and
// to start threads; the last two allocate, and so are never taken in a signal handler.
#include "admit.h"
#include "../abi.h"
#include "../system/fpenv.h"
#include "../system/host.h"
#include "../system/config.h"
#include "loan.h"
#include "pace.h"
#include "pool.h"
#include "scheduler.h"
#include "../system/stack.h"
#include "../system/system.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

enum { RETRY_NS = 10 * 1000 * 1000, LONG_NS_PER_WORKER = 200 * 1000 };

__attribute__((weak, visibility("default"))) int omp_in_parallel(void);
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

// After a slow step that may have to be taken again, only long work takes one before this time.
static _Atomic uint64_t retry_ns;

static bool slow_step_pays(bool is_long) { return is_long || weft_rt_now_ns() >= retry_ns; }
static void postpone_slow_steps(void) { retry_ns = weft_rt_now_ns() + RETRY_NS; }

uint64_t weft_rt_long_ns(void) { return weft_rt_workers() * LONG_NS_PER_WORKER; }

// Under a limit, glibc must not reserve an arena for any thread, which it does at the thread's first
// malloc and never gives back. A library's thread-local variables may come from malloc.
static bool could_cost_an_arena(struct weft_stack stack, bool allocates) {
  if (!weft_rt_memory_is_limited()) return false;
  bool in_executable = &__ehdr_start && (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff == getauxval(AT_PHDR);
  return allocates || stack.kind != WEFT_MAIN_STACK || !in_executable;
}

// The team has the CPUs already.
static bool in_openmp_team(void) {
  if (!omp_in_parallel) return false;
  int saved = errno;
  bool inside = omp_in_parallel();
  errno = saved;
  return inside;
}

#ifdef __GLIBC__
int __cxa_thread_atexit_impl(void (*run)(void *), void *arg, void *address_in_module);

// exit runs this before the program's exit handlers, which may free what a loop is using. A worker in
// code that allocates may hold a lock that they need, so it is left running.
static void before_exit(void *unused) {
  (void)unused;
  if (weft_current() && weft_rt_thread.may_stop && weft_rt_may_be_in_handler(weft_rt_find_stack())) weft_rt_abandon();
}

static void watch_for_exit(void) { __cxa_thread_atexit_impl(before_exit, NULL, (void *)&retry_ns); }
#else
static void watch_for_exit(void) {}
#endif

__attribute__((noinline)) static bool try_to_register(void) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  weft_rt_read_limits();
  struct weft_stack stack = weft_rt_find_stack();
  bool registered = stack.high && !weft_is_cramped(WEFT_HERE - stack.low) && !could_cost_an_arena(stack, false) &&
                    !weft_rt_may_be_in_handler(stack) && weft_rt_register();
  if (registered) {
    weft_rt_stack = stack;
    watch_for_exit();
    in_openmp_team(); // libomp allocates at a thread's first call
  }
  weft_rt_end_critical(&section);
  return registered;
}

__attribute__((noinline)) static bool try_to_fill_pool(size_t stack) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  bool safe = !weft_rt_may_be_in_handler(weft_rt_find_stack());
  if (safe) weft_rt_fill_pool(stack, &section.mask);
  weft_rt_end_critical(&section);
  return safe;
}

// Reports whether a handler could jump out of a loop without the runtime hearing of it. glibc runs no
// clean-up that lies below the handler's own frame, as it may when that is on an alternate stack.
static bool could_miss_a_jump(struct weft_stack stack) {
  if (!weft_rt_host_uses_signals()) return false;
#ifdef __GLIBC__
  stack_t alternate;
  if (sigaltstack(NULL, &alternate) != 0 || (alternate.ss_flags & SS_DISABLE)) return false;
  return stack.kind == WEFT_FOREIGN_STACK || weft_stack_holds(stack, (uintptr_t)alternate.ss_sp);
#else
  (void)stack;
  return true;
#endif
}

static size_t stack_needed(struct weft_stack stack) {
  size_t size = stack.high - stack.low, most = weft_rt_largest_stack_size();
  return size < most ? size : most;
}

void weft_rt_limit_workers(int n) {
  unsigned limit = n > 0 ? (unsigned)n : 0;
  if (limit == weft_rt_thread.limit) return;
  weft_rt_settle_workers(weft_rt_unbound_cpus);
  if (weft_rt_thread.limit == 1 && !weft_current()) weft_set_eager(true);
  weft_rt_thread.limit = limit;
}

// An OpenMP construct has asked for libomp's team. Other work must be able to do without OpenMP's threads.
static bool should_borrow_team(struct weft_stack stack, bool may_want_team) {
  if (!weft_rt_libomp_has_cpus()) return false;
  return weft_rt_thread.limit || (!may_want_team && stack.kind == WEFT_MAIN_STACK && !weft_rt_memory_is_limited() &&
                                  weft_rt_library_suits_process() && weft_rt_libomp_has_stack(WEFT_HERE - stack.low));
}

struct weft_worker *weft_rt_enter_as(enum weft_verdict verdict) {
  if (verdict == WEFT_ON_LOAN || verdict == WEFT_ON_HIDDEN_LOAN) return weft_rt_enter_on_loan(verdict == WEFT_ON_HIDDEN_LOAN);
  return verdict == WEFT_SHARED ? weft_rt_enter() : NULL;
}

static enum weft_verdict admit(bool allocates, bool is_long, bool may_want_team) {
  if (!weft_rt_allocator_is_standard() || weft_rt_workers() == 1) return WEFT_ALONE;
  // A trap must come on the caller's thread, with exactly the earlier iterations done.
  if (weft_fpenv_traps() || weft_rt_handler_forbids_workers()) return WEFT_ALONE;

  bool may_be_slow = is_long;
  if (!weft_rt_is_registered()) {
    if (!slow_step_pays(is_long)) return WEFT_IF_LONG;
    if (!try_to_register()) {
      postpone_slow_steps();
      return WEFT_IF_LONG;
    }
  }
  if (weft_rt_thread.limit == 1 || in_openmp_team()) return WEFT_ALONE;
  if (!weft_rt_is_on_known_stack(WEFT_HERE)) {
    if (!(may_be_slow = slow_step_pays(is_long))) return WEFT_IF_LONG;
    postpone_slow_steps();
    weft_rt_stack = weft_rt_find_stack();
  }
  struct weft_stack stack = weft_rt_stack;
  if (!stack.high || weft_is_cramped(WEFT_HERE - stack.low) || could_cost_an_arena(stack, allocates) || could_miss_a_jump(stack))
    return WEFT_ALONE;
  if (should_borrow_team(stack, may_want_team)) return allocates && !weft_rt_thread.limit ? WEFT_ON_HIDDEN_LOAN : WEFT_ON_LOAN;

  bool limited = weft_rt_memory_is_limited();
  if (limited && !is_long) return WEFT_IF_LONG;
  size_t needed = stack_needed(stack);
  if (limited || (!weft_rt_pool_is_full(needed) && slow_step_pays(may_be_slow))) {
    weft_rt_read_limits();
    if (weft_rt_memory_is_limited() != limited) return admit(allocates, is_long, may_want_team);
    if (!try_to_fill_pool(needed) && limited) return WEFT_ALONE; // nor could it join the threads afterwards
    if (!weft_rt_pool_is_full(needed)) postpone_slow_steps();
  }
  return weft_rt_pool_is_usable(needed) ? WEFT_SHARED : WEFT_IF_LONG;
}

enum weft_verdict weft_rt_admit(bool allocates, bool is_long) { return admit(allocates, is_long, allocates); }

// With an iteration for each worker, a region inside one would find no CPU free anyway.
enum weft_verdict weft_rt_admit_loop(bool allocates, bool is_long, uint64_t count) {
  return admit(allocates, is_long, allocates && count < weft_rt_workers());
}
