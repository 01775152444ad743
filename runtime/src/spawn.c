// Spawns on weft's own scheduler. A task is a job that a thief takes whole.
#include "pace.h"
#include "spin.h"
#include "task.h"
#include "thread.h"

enum {
  TINY_NS = 500,      // a task that is shorter costs its owner more to lose than to run
  TOLERATED = 64,     // tiny tasks in a row, which a ragged tree has between its large ones
  HOLD_BACK_NS = 250, // for each further one
  MAX_TINY = 3 * TOLERATED,
};

// Leaves owners in peace for a while, if this thief gets nothing but crumbs.
static void hold_back(uint64_t began, uint64_t ended) {
  static _Thread_local unsigned tiny;
  if (ended - began > TINY_NS)
    tiny /= 2;
  else if (tiny < MAX_TINY)
    tiny++;
  if (tiny <= TOLERATED) return;
  while (weft_rt_now_ns() - ended < (tiny - TOLERATED) * HOLD_BACK_NS) weft_pause();
}

static void run(struct weft_worker *self, struct weft_task *task) {
  weft_rt_allow_nesting(self, true);
  weft_task_run(task);
  weft_rt_allow_nesting(self, false);
}

static void run_loot(struct weft_worker *self, const struct weft_loot *loot) {
  struct weft_task *task = loot->source;
  uint64_t began = weft_rt_now_ns();
  run(self, task);
  uint64_t ended = weft_rt_now_ns();
  weft_rt_complete(task->owner, &task->pending, 1);
  hold_back(began, ended);
}

static enum weft_split take(struct weft_job *job, struct weft_loot *loot) {
  *loot = (struct weft_loot){.run = run_loot, .source = job};
  return WEFT_TOOK_ALL;
}

// The first task of a sync region keeps a region of the scheduler open until its join. If none can
// be had, the tasks have no owner, and wait for the sync.
static void offer(struct weft_task *task, bool first) {
  struct weft_worker *self = task->owner = first ? weft_rt_enter() : task->older->owner;
  if (!self) {
    weft_set_eager(false);
    return;
  }
  weft_rt_allow_nesting(self, false);
  task->job = (struct weft_job){.split = take, .weight = WEFT_TASK_WEIGHT};
  weft_rt_push(self, &task->job, 1);
  weft_rt_allow_nesting(self, true);
}

static void join(struct weft_task *task, bool first) {
  struct weft_worker *self = task->owner;
  if (!self) {
    weft_task_run(task);
    weft_set_eager(first);
    return;
  }
  weft_rt_allow_nesting(self, false);
  if (weft_rt_pop(self, &task->job))
    run(self, task);
  else
    weft_rt_join(self, &task->pending);
  if (first)
    weft_rt_leave(self);
  else
    weft_rt_allow_nesting(self, true);
}

void *weft_rt_reserve(uint64_t size) {
  static const struct weft_executor executor = {offer, join};
  if (weft_rt_current()) {
    if (!weft_rt_pace_allows()) return NULL;
  } else if (weft_rt_workers() == 1) {
    weft_set_eager(false);
    return NULL;
  }
  return weft_rt_task_reserve(&executor, size);
}
