// Spawns on weft's own scheduler. A task is a job that a thief takes whole.
#include "admit.h"
#include "../system/host.h"
#include "pace.h"
#include "../system/spin.h"
#include "../system/system.h"
#include "task.h"

static void run_loot(struct weft_worker *self, const struct weft_loot *loot) {
  (void)self;
  struct weft_task *task = loot->source;
  uint64_t began = weft_rt_now_ns();
  weft_allow_nesting(true);
  weft_task_run(task);
  weft_allow_nesting(false);
  uint64_t took = weft_rt_now_ns() - began;
  unsigned offer_ns = task->offer_ns;
  weft_rt_complete(task->owner, &task->pending, 1);
  weft_rt_pace_digest(took, offer_ns);
}

static enum weft_split take(struct weft_job *job, struct weft_loot *loot) {
  for (unsigned at = 0; at < sizeof(struct weft_task); at += WEFT_CACHE_LINE / 2) __builtin_prefetch((char *)job + at);
  *loot = (struct weft_loot){.run = run_loot, .source = job};
  return WEFT_TOOK_ALL;
}

static struct weft_worker *enter(void) {
  return weft_current() ? weft_rt_enter() : weft_rt_enter_as(weft_rt_admit(true, false));
}

// The first task of a sync region keeps a region of the scheduler open until its join. If none can
// be had, the tasks have no owner, and wait for the sync.
static void offer(struct weft_task *task, bool first) {
  struct weft_worker *self = task->owner = first ? enter() : task->older->owner;
  if (!self) {
    weft_set_eager(false);
    return;
  }
  weft_allow_nesting(false);
  task->job = (struct weft_job){.split = take, .weight = WEFT_TASK_WEIGHT};
  weft_rt_push(self, &task->job, 1);
  weft_allow_nesting(true);
}

static bool join(struct weft_task *task, bool first) {
  struct weft_worker *self = task->owner;
  if (!self) {
    weft_task_run(task);
    weft_set_eager(first);
    return true;
  }
  weft_allow_nesting(false);
  bool stolen = !weft_rt_pop(self, &task->job);
  if (stolen) weft_rt_join(self, &task->pending);
  weft_allow_nesting(true);

  bool plain = !stolen && weft_task_state_resume(&task->state);
  if (plain)
    task->body(task->ctx);
  else if (!stolen)
    weft_task_run(task);
  if (first) weft_rt_leave(self);
  return !plain;
}

void *weft_rt_reserve(uint64_t size) {
  static const struct weft_executor executor = {offer, join};
  // Tasks come from malloc, and most likely call it.
  if (weft_rt_workers() == 1 || !weft_rt_allocator_is_standard() || weft_rt_memory_is_limited() ||
      (!weft_current() && (weft_rt_thread.limit == 1 || weft_rt_handler_forbids_workers()))) {
    weft_set_eager(false);
    return NULL;
  }
  if (weft_current() && !weft_rt_pace_allows()) return NULL;
  return weft_rt_task_reserve(&executor, size);
}
