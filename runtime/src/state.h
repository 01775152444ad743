// Thread state: what makes a loop or a task that ran on other threads look as if it ran on its
// caller's.
#ifndef WEFT_STATE_H
#define WEFT_STATE_H

#include "abi.h"
#include "fpenv.h"

#include <signal.h>
#include <stdatomic.h>

struct weft_views;

struct weft_state {
  struct weft_fpenv fpenv; // the caller's
  _Atomic uint32_t raised; // exception flags that the caller lacked
  atomic_bool lock;
  int error;          // the caller's errno, until an iteration sets it
  uint64_t error_key; // where the range that did so begins
  // The caller's views, which the first range carries on with, and a list of those of the others.
  struct weft_views *views, *later_views;
};

// Records the calling thread's state, before a loop.
void weft_rt_state_capture(struct weft_state *state);

// Runs body(ctx, lo, hi) in the captured state, records what it changed, and leaves this thread's
// own state as it was. The ranges that really run must not interleave, as lo orders them.
void weft_rt_state_run(struct weft_state *state, weft_body *body, void *ctx, uint64_t lo, uint64_t hi);

// Gives the calling thread the state that the serial loop would have left, once all have run.
void weft_rt_state_finish(struct weft_state *state);

struct weft_task_state {
  struct weft_fpenv fpenv; // at the spawn
  uint32_t raised;
  int error_before, error_after;
  struct weft_views *views;
};

// The same three steps for a task. The first leaves the calling thread without views. A task that
// is not stolen runs at its own sync, where it may raise its flags directly.
void weft_rt_task_state_capture(struct weft_task_state *state);
void weft_rt_task_state_run(struct weft_task_state *state, weft_task_body *body, void *ctx, bool stolen);
void weft_rt_task_state_finish(const struct weft_task_state *state);

// Makes the state of a task that has run stand for the next one's too.
void weft_rt_task_state_append(struct weft_task_state *state, const struct weft_task_state *next);

// Blocks in this thread all signals but those that a thread brings on itself. old may be null.
void weft_rt_block_async_signals(sigset_t *old);

#endif
