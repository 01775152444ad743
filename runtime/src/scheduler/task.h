// Spawned tasks that were put off, whichever scheduler may run them.
#ifndef WEFT_TASK_H
#define WEFT_TASK_H

#include "scheduler.h"
#include "state.h"

#include <stdalign.h>

struct weft_task;

// What a target does with tasks. A task's join comes before that of any older one, and `first` picks
// out the tasks that begin a sync region. Any other may be dropped unjoined once it is not pending.
struct weft_executor {
  // Lets other threads run the task.
  void (*offer)(struct weft_task *task, bool first);
  // Returns true once weft_task_run has returned for the task, here or elsewhere, or false once
  // the executor has made it a plain call, as weft_task_state_resume allows.
  bool (*join)(struct weft_task *task, bool first);
};

enum { WEFT_TASK_ROOM = 128 };

struct weft_task {
  struct weft_job job; // first, so that a job leads to its task
  struct weft_worker *owner;
  atomic_uint pending; // the executor clears it when it no longer needs the task
  unsigned offer_ns;   // what the owner's offers have cost it of late

  const struct weft_executor *executor;
  weft_task_body *body;
  void *ctx;
  struct weft_task *older;
  uint64_t ticket, mark; // the mark is the ticket of the first task that the same sync waits for
  struct weft_task_state state;
  alignas(WEFT_CONTEXT_ALIGN) char room[WEFT_TASK_ROOM]; // for a context that fits
};

// Prepares the task that weft_rt_spawn will offer, and returns its context, or null if it cannot.
void *weft_rt_task_reserve(const struct weft_executor *executor, uint64_t size);

// Runs a task in the thread state of its spawn.
static inline void weft_task_run(struct weft_task *task) {
  weft_rt_task_state_run(&task->state, task->body, task->ctx);
}

#endif
