// Thread state: what makes a loop or a task that ran on other threads look as if it ran on its
// caller's.
#ifndef WEFT_STATE_H
#define WEFT_STATE_H

#include "../abi.h"
#include "../system/fpenv.h"
#include "views.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>

// A program may block any signal at any time, to collect it later. If it has code for that, idle workers
// block the synchronous signals too, and work unblocks those that its caller had open. This returns
// them, one bit each, or 0 in any other program.
uint32_t weft_rt_open_signals(void);

struct weft_state {
  struct weft_fpenv fpenv; // the caller's
  locale_t locale;         // likewise
  uint32_t open_signals;   // likewise
  _Atomic uint32_t raised; // exception flags that the caller lacked
  atomic_bool lock;
  int untouched;      // the errno with which each range starts
  int error;          // the caller's errno, until an iteration sets it
  uint64_t error_key; // where the range that did so begins
  // The caller's views, which the first range carries on with, and a list of those of the others.
  struct weft_views *views, *later_views;
};

// Records the calling thread's state, before a loop.
void weft_rt_state_capture(struct weft_state *state);

// Lets the iterations read the captured errno, as spawned tasks may. Then only a change of it shows.
static inline void weft_state_share_errno(struct weft_state *state) { state->untouched = state->error; }

// Runs body(ctx, lo, hi) in the captured state, records what it changed, and leaves this thread's
// own state as it was. The ranges that really run must not interleave, as lo orders them.
void weft_rt_state_run(struct weft_state *state, weft_body *body, void *ctx, uint64_t lo, uint64_t hi);

// Gives the calling thread the state that the serial loop would have left, once all have run.
void weft_rt_state_finish(struct weft_state *state);

// Gives it the state that it had before, if the loop is abandoned.
void weft_rt_state_abandon(const struct weft_state *state);

struct weft_task_state {
  struct weft_fpenv fpenv; // at the spawn
  locale_t locale;         // likewise
  uint32_t open_signals;   // likewise
  uint32_t raised;
  int error_before, error_after;
  struct weft_views *views;
};

// The same three steps for a task. The first leaves the calling thread without views.
static inline void weft_task_state_capture(struct weft_task_state *state) {
  *state = (struct weft_task_state){
      .fpenv = weft_fpenv_get(), .locale = uselocale(NULL), .open_signals = weft_rt_open_signals(),
      .error_before = errno, .views = weft_views_swap(&weft_rt_no_views)};
}
void weft_rt_task_state_run(struct weft_task_state *state, weft_task_body *body, void *ctx);
void weft_rt_task_state_finish(const struct weft_task_state *state);

// If this thread's state is still as the capture left it, undoes that and reports true. The task
// is then a plain call, and needs neither of the other steps.
static inline bool weft_task_state_resume(const struct weft_task_state *state) {
  if (weft_rt_views != &weft_rt_no_views || errno != state->error_before || !weft_fpenv_in_mode(&state->fpenv) ||
      uselocale(NULL) != state->locale)
    return false;
  weft_rt_views = state->views;
  return true;
}

// Makes the state of a task that has run stand for the next one's too.
void weft_rt_task_state_append(struct weft_task_state *state, const struct weft_task_state *next);

// What an idle worker blocks: as a rule, all signals but those that a thread brings on itself.
sigset_t weft_rt_async_signals(void);

// Blocks those in this thread. old may be null.
void weft_rt_block_async_signals(sigset_t *old);

#endif
