#include "state.h"
#include "spin.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>

// No function stores this in errno, so any store shows: also of 0, or of the caller's value.
enum { ERRNO_UNTOUCHED = INT_MIN };

void weft_rt_state_capture(struct weft_state *state) {
  *state = (struct weft_state){.fpenv = weft_fpenv_get(), .error = errno};
}

static void record_error(struct weft_state *state, int error, uint64_t key) {
  weft_lock(&state->error_lock);
  if (key >= state->error_key) {
    state->error = error;
    state->error_key = key;
  }
  weft_unlock(&state->error_lock);
}

void weft_rt_state_run(struct weft_state *state, weft_body *body, void *ctx, uint64_t lo, uint64_t hi) {
  int own_error = errno;
  struct weft_fpenv own = weft_fpenv_get();
  weft_fpenv_switch(&own, &state->fpenv);
  errno = ERRNO_UNTOUCHED;

  body(ctx, lo, hi);

  if (errno != ERRNO_UNTOUCHED) record_error(state, errno, lo);
  struct weft_fpenv after = weft_fpenv_get();
  uint32_t raised = after.flags & ~state->fpenv.flags;
  if (raised) atomic_fetch_or_explicit(&state->raised, raised, memory_order_relaxed);
  weft_fpenv_switch(&after, &own);
  errno = own_error;
}

void weft_rt_state_finish(struct weft_state *state) {
  uint32_t raised = atomic_load_explicit(&state->raised, memory_order_relaxed);
  if (raised) {
    struct weft_fpenv now = weft_fpenv_get(), next = now;
    next.flags |= raised;
    weft_fpenv_switch(&now, &next);
  }
  errno = state->error;
}

void weft_rt_block_async_signals(sigset_t *old) {
  static const int synchronous[] = {SIGABRT, SIGBUS, SIGFPE,  SIGILL, SIGPIPE,
                                    SIGSEGV, SIGSYS, SIGTRAP, SIGXFSZ};
  sigset_t set;
  sigfillset(&set);
  for (size_t i = 0; i < sizeof synchronous / sizeof *synchronous; i++) sigdelset(&set, synchronous[i]);
  pthread_sigmask(SIG_BLOCK, &set, old);
}
