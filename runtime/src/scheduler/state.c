#include "state.h"
#include "../system/host.h"
#include "../system/spin.h"
#include "views.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>

// No function stores this in errno, so any store shows: also of 0, or of the caller's value.
enum { ERRNO_UNTOUCHED = INT_MIN };

// Switches back from another floating-point environment, and returns the flags that were raised in it.
static uint32_t restore(const struct weft_fpenv *own, const struct weft_fpenv *other) {
  struct weft_fpenv now = weft_fpenv_get();
  weft_fpenv_switch(&now, own);
  return now.flags & ~other->flags;
}

static void raise_flags(uint32_t raised) {
  if (!raised) return;
  struct weft_fpenv now = weft_fpenv_get(), next = now;
  next.flags |= raised;
  weft_fpenv_switch(&now, &next);
}

// Puts earlier views before this thread's. A reduce function may use reducers too, and so make more.
static void resume_views(struct weft_views *earlier) {
  while (weft_rt_views != &weft_rt_no_views)
    earlier = weft_rt_views_merge(earlier, weft_views_swap(&weft_rt_no_views));
  weft_rt_views = earlier;
}

// Signals

static const int synchronous[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGSYS, SIGTRAP, SIGXFSZ};
enum { SYNCHRONOUS_COUNT = sizeof synchronous / sizeof *synchronous };

sigset_t weft_rt_async_signals(void) {
  sigset_t set;
  sigfillset(&set);
  if (weft_rt_host_awaits_signals()) return set;
  for (int i = 0; i < SYNCHRONOUS_COUNT; i++) sigdelset(&set, synchronous[i]);
  return set;
}

void weft_rt_block_async_signals(sigset_t *old) {
  sigset_t set = weft_rt_async_signals();
  pthread_sigmask(SIG_BLOCK, &set, old);
}

uint32_t weft_rt_open_signals(void) {
  if (!weft_rt_host_awaits_signals()) return 0;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  uint32_t open = 0;
  for (int i = 0; i < SYNCHRONOUS_COUNT; i++) open |= (uint32_t)!sigismember(&blocked, synchronous[i]) << i;
  return open;
}

// Blocks or unblocks the chosen synchronous signals, and returns those of them that were blocked.
__attribute__((noinline)) static uint32_t mask_signals(int how, uint32_t chosen) {
  sigset_t set, old;
  sigemptyset(&set);
  for (int i = 0; i < SYNCHRONOUS_COUNT; i++)
    if (chosen >> i & 1) sigaddset(&set, synchronous[i]);
  pthread_sigmask(how, &set, &old);
  uint32_t blocked = 0;
  for (int i = 0; i < SYNCHRONOUS_COUNT; i++) blocked |= (uint32_t)sigismember(&old, synchronous[i]) << i;
  return blocked & chosen;
}

// Loops

void weft_rt_state_capture(struct weft_state *state) {
  *state = (struct weft_state){.fpenv = weft_fpenv_get(), .locale = uselocale(NULL), .open_signals = weft_rt_open_signals(),
                               .untouched = ERRNO_UNTOUCHED, .error = errno, .views = weft_rt_views};
}

static void record_error(struct weft_state *state, int error, uint64_t key) {
  weft_lock(&state->lock);
  if (key >= state->error_key) {
    state->error = error;
    state->error_key = key;
  }
  weft_unlock(&state->lock);
}

static void record_views(struct weft_state *state, struct weft_views *views, uint64_t lo) {
  if (lo == 0) {
    if (views != state->views) state->views = views;
  } else if (views != &weft_rt_no_views) {
    weft_lock(&state->lock);
    weft_rt_views_file(&state->later_views, views, lo);
    weft_unlock(&state->lock);
  }
}

void weft_rt_state_run(struct weft_state *state, weft_body *body, void *ctx, uint64_t lo, uint64_t hi) {
  int own_error = errno;
  struct weft_fpenv own = weft_fpenv_get();
  weft_fpenv_switch(&own, &state->fpenv);
  struct weft_views *own_views = weft_views_swap(lo == 0 ? state->views : &weft_rt_no_views);
  locale_t own_locale = uselocale(state->locale);
  uint32_t opened = state->open_signals ? mask_signals(SIG_UNBLOCK, state->open_signals) : 0;
  errno = state->untouched;

  body(ctx, lo, hi);

  if (opened) mask_signals(SIG_BLOCK, opened);
  uselocale(own_locale);
  if (errno != state->untouched) record_error(state, errno, lo);
  record_views(state, weft_views_swap(own_views), lo);
  uint32_t raised = restore(&own, &state->fpenv);
  if (raised) atomic_fetch_or_explicit(&state->raised, raised, memory_order_relaxed);
  errno = own_error;
}

void weft_rt_state_finish(struct weft_state *state) {
  weft_rt_views = &weft_rt_no_views;
  resume_views(weft_rt_views_merge_list(state->views, state->later_views));
  raise_flags(atomic_load_explicit(&state->raised, memory_order_relaxed));
  errno = state->error;
}

void weft_rt_state_abandon(const struct weft_state *state) {
  weft_rt_views = state->views;
  if (errno == ERRNO_UNTOUCHED) errno = state->error;
}

// Tasks. A task and its continuation may both read errno, so only a change of it shows.

void weft_rt_task_state_run(struct weft_task_state *state, weft_task_body *body, void *ctx) {
  int own_error = errno;
  struct weft_fpenv own = weft_fpenv_get();
  weft_fpenv_switch(&own, &state->fpenv);
  struct weft_views *own_views = weft_views_swap(state->views);
  locale_t own_locale = uselocale(state->locale);
  uint32_t opened = state->open_signals ? mask_signals(SIG_UNBLOCK, state->open_signals) : 0;
  errno = state->error_before;

  body(ctx);

  if (opened) mask_signals(SIG_BLOCK, opened);
  uselocale(own_locale);
  state->error_after = errno;
  state->views = weft_views_swap(own_views);
  state->raised = restore(&own, &state->fpenv);
  errno = own_error;
}

void weft_rt_task_state_finish(const struct weft_task_state *state) {
  int error = errno == state->error_before ? state->error_after : errno;
  resume_views(state->views);
  raise_flags(state->raised);
  errno = error;
}

void weft_rt_task_state_append(struct weft_task_state *state, const struct weft_task_state *next) {
  int own_error = errno;
  state->views = weft_rt_views_merge(state->views, next->views);
  state->raised |= next->raised;
  if (next->error_before != state->error_before || next->error_after != next->error_before) {
    state->error_before = next->error_before;
    state->error_after = next->error_after;
  }
  errno = own_error;
}
