// Spawns and syncs. The detector belongs to one thread from its outermost spawn until nothing is left to sync. Outside
// that nothing is parallel, so nothing is recorded.
//
// Reducers behave as if each continuation were stolen: it starts with no views. Parallel strands then share neither a
// view nor what a view points to. The views of a region's finished tasks are merged at once, to keep them few.
#include "../scheduler/views.h"
#include "locks.h"
#include "report.h"
#include "shadow.h"
#include "support.h"

static atomic_bool taken;
static weft_stamp last_task;

// The tasks that have started and not ended.
static struct {
  struct task {
    struct weft_race_region *region;
    weft_context spawn;
    weft_stamp parent;
    uint32_t parent_locks, parent_inherited;
    size_t first_pending, first_interval; // its own, and those of what it calls
  } *at;
  size_t capacity, count;
} tasks;

// The regions that have tasks to sync, from the outermost in.
static struct {
  struct pending {
    struct weft_race_region *region;
    size_t first_interval;
    struct weft_views *views;
  } *at;
  size_t capacity, count;
} pendings;

// An identity or a reduce runs between strands, so it is not checked.
static struct weft_race_caller call_unchecked(void) {
  struct weft_race_caller own = weft_rt_race_caller;
  weft_rt_race_caller = (struct weft_race_caller){.context = WEFT_RACE_UNCHECKED};
  return own;
}

// Joins a set of views and the running strand's, which is left with none. A reduce may itself use reducers.
static struct weft_views *take_views(struct weft_views *left) {
  if (weft_rt_views == &weft_rt_no_views) return left;
  struct weft_race_caller own = call_unchecked();
  do left = weft_rt_views_merge(left, weft_views_swap(&weft_rt_no_views));
  while (weft_rt_views != &weft_rt_no_views);
  weft_rt_race_caller = own;
  return left;
}

static bool take_detector(void) {
  if (atomic_exchange(&taken, true)) {
    weft_rt_race_note_unchecked();
    return false;
  }
  weft_rt_race_open_shadow();
  weft_rt_race_order.now = last_task += WEFT_ONE_TASK;
  weft_rt_race_strand.owner = true;
  weft_rt_race_stack_low = (uintptr_t)__builtin_frame_address(0);
  return true;
}

static void give_detector_back(void) {
  weft_rt_race_restore_locks(0);
  weft_rt_race_strand.owner = false;
  weft_set_mode();
  atomic_store(&taken, false);
}

void weft_rt_race_spawn(weft_context context, struct weft_race_site *site, struct weft_race_region *region, uint64_t inherits) {
  struct weft_order *o = &weft_rt_race_order;
  if (!weft_rt_race_strand.owner && !take_detector()) return;
  WEFT_MAKE_ROOM(tasks, tasks.count);
  tasks.at[tasks.count++] =
      (struct task){region, weft_point(context, site), o->now, o->locks, o->inherited, pendings.count, weft_rt_race_intervals()};
  region->depth = (uint32_t)tasks.count;
  o->now = last_task += WEFT_ONE_TASK;
  o->inherited = o->locks = inherits ? o->locks : 0;
  weft_set_mode();
}

// Syncs the regions from number `first` on.
static void join(size_t first) {
  while (pendings.count > first) {
    struct weft_views *views = take_views(pendings.at[pendings.count - 1].views);
    weft_rt_views = views;
    weft_rt_race_keep_intervals(pendings.at[--pendings.count].first_interval);
  }
  if (tasks.count == 0 && pendings.count == 0) give_detector_back();
}

static size_t first_pending(void) { return tasks.count ? tasks.at[tasks.count - 1].first_pending : 0; }

// The frames of a task are dead. Compiled code announces its own variables, but a library does not.
static void forget_dead_frames(void) {
  enum { LARGEST_STACK = 1 << 28 }; // anything further is another stack
  uintptr_t here = (uintptr_t)__builtin_frame_address(0), low = weft_rt_race_stack_low;
  if (low < here && here - low < LARGEST_STACK) weft_rt_race_forget(low, here - low);
  weft_rt_race_stack_low = here;
}

static void end_task(void) {
  struct weft_order *o = &weft_rt_race_order;
  if (pendings.count > first_pending()) join(first_pending());
  struct task task = tasks.at[--tasks.count];
  if (pendings.count == first_pending() || pendings.at[pendings.count - 1].region != task.region) {
    WEFT_MAKE_ROOM(pendings, pendings.count);
    pendings.at[pendings.count++] = (struct pending){task.region, task.first_interval, &weft_rt_no_views};
  }
  size_t last = pendings.count - 1;
  weft_rt_race_push_interval(last_task + WEFT_ONE_TASK, task.spawn, pendings.at[last].first_interval);
  weft_rt_race_restore_locks(task.parent_locks);
  o->now = task.parent;
  o->inherited = task.parent_inherited;
  struct weft_views *views = take_views(pendings.at[last].views);
  pendings.at[last].views = views;
}

// Reports whether a region's task is running. Its sync may find it so, if an exception has left it.
static bool is_running(const struct weft_race_region *region) {
  return region->depth > 0 && region->depth <= tasks.count && tasks.at[region->depth - 1].region == region;
}

static bool is_pending(const struct weft_race_region *region) {
  return region->pending > first_pending() && region->pending <= pendings.count && pendings.at[region->pending - 1].region == region;
}

void weft_rt_race_end(struct weft_race_region *region) {
  if (!weft_rt_race_strand.owner || !is_running(region)) return;
  while (tasks.count >= region->depth) end_task();
  if (!is_pending(region)) region->pending = (uint32_t)pendings.count;
  forget_dead_frames();
}

void weft_rt_race_sync(struct weft_race_region *region) {
  weft_rt_race_end(region);
  if (weft_rt_race_strand.owner && is_pending(region)) join(region->pending - 1);
  *region = (struct weft_race_region){0};
}

// The reducer whose view is being looked up.
static struct {
  uint64_t size;
  weft_identity *identity;
} wanted;

static void make_view(void *view) {
  struct weft_race_caller own = call_unchecked();
  weft_rt_race_forget((uintptr_t)view, wanted.size);
  wanted.identity(view);
  weft_rt_race_caller = own;
}

void *weft_rt_race_view(void *reducer, uint64_t size, weft_identity *identity, weft_reduce *reduce) {
  if (!weft_rt_race_strand.owner) return reducer;
  wanted.size = size;
  wanted.identity = identity;
  return weft_rt_reducer_view(reducer, size, make_view, reduce);
}

// As the scheduler does, this waits for the tasks that were spawned since the reducer began.
void weft_rt_race_reducer_end(void *reducer) {
  while (!weft_rt_views_forget(reducer) && weft_rt_race_strand.owner && pendings.count > first_pending()) join(pendings.count - 1);
}
