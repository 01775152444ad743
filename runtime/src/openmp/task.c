// Spawns on the openmp target. A task that is offered becomes a GOMP task, and a sync region a task
// group. The outermost opens a parallel region, in which the spawning thread simply carries on, and
// the others go straight to the closing barrier, where they run tasks.
#include "task.h"
#include "team.h"
#include "../system/profile.h"
#include "../system/stats.h"
#include "../system/system.h"
#include "../scheduler/loan.h"
#include "../scheduler/task.h"

#include <errno.h>

// The task whose join ends the parallel region that this thread opened.
static _Thread_local struct weft_task *opener;

// What a GOMP task is given.
struct order {
  struct weft_task *task;
  struct weft_pace *pace;
  const void *thread; // any address that is the spawning thread's own
};

// OpenMP does not say, so assume that all the others are.
static unsigned idle_workers(void) {
  enum { MOST = 8 }; // beyond which too few spawns would be plain calls
  unsigned others = (unsigned)weft_rt_omp_workers() - 1;
  return others < MOST ? others : MOST;
}

static void execute(struct weft_task *task) {
  weft_omp_enter();
  weft_task_run(task);
  weft_omp_leave();
}

static void run(void *arg) {
  const struct order *order = arg;
  if (order->thread == &opener) {
    weft_rt_pace_withdraw(WEFT_TASK_WEIGHT);
    execute(order->task);
    order->task->pending = 0;
    return;
  }
  weft_count(&weft_rt_stats.steals);
  weft_rt_pace_take(order->pace, WEFT_TASK_WEIGHT);
  weft_set_eager(true);
  uint64_t began = weft_rt_now_ns();
  execute(order->task);
  uint64_t took = weft_rt_now_ns() - began;
  unsigned offer_ns = order->task->offer_ns;
  order->task->pending = 0;
  weft_rt_pace_digest(took, offer_ns);
}

static void open_region(struct weft_task *task) {
  struct weft_state state; // starting a library may disturb it
  weft_rt_state_capture(&state);
  GOMP_parallel_start(weft_rt_omp_shield, NULL, weft_omp_team_size());
  weft_rt_state_finish(&state);
  opener = task;
  weft_profile_fork();
}

static void close_region(void) {
  opener = NULL;
  weft_rt_end_parallel(GOMP_parallel_end);
  weft_profile_join();
}

static void offer(struct weft_task *task, bool first) {
  int saved = errno;
  if (first) {
    if (!weft_rt_omp_depth) open_region(task);
    weft_omp_enter();
    GOMP_taskgroup_start();
  }
  struct order order = {task, weft_rt_pace_offer(WEFT_TASK_WEIGHT, idle_workers), &opener};
  GOMP_task(run, &order, NULL, sizeof order, alignof(struct order), true, 0, NULL, 0, NULL);
  errno = saved;
}

static bool join(struct weft_task *task, bool first) {
  if (!first && !task->pending) return true;
  int saved = errno;
  GOMP_taskgroup_end();
  if (!first) GOMP_taskgroup_start(); // for the first to end
  if (task == opener) close_region();
  if (first) weft_omp_leave();
  weft_rt_pace_withdraw(0);
  errno = saved;
  return true;
}

void *weft_rt_omp_reserve(uint64_t size) {
  static const struct weft_executor executor = {offer, join};
  if (weft_rt_omp_in_team()) return weft_rt_pace_allows() ? weft_rt_task_reserve(&executor, size) : NULL;
  return weft_rt_omp_may_start() ? weft_rt_task_reserve(&executor, size) : weft_rt_reserve(size);
}

struct range {
  weft_body *body;
  void *ctx;
  uint64_t lo, hi, grain;
};

// Spawns the lower half of what is left whenever this thread is eager, and else runs one grain.
static void run_range(void *arg) {
  struct range r = *(struct range *)arg;
  uint64_t mark = 0;
  while (r.hi - r.lo > r.grain) {
    struct range *lower = weft_is_eager() ? weft_rt_omp_reserve(sizeof r) : NULL;
    uint64_t grains = lower ? ((r.hi - r.lo - 1) / r.grain + 1) / 2 : 1, cut = r.lo + grains * r.grain;
    if (lower) {
      *lower = (struct range){r.body, r.ctx, r.lo, cut, r.grain};
      mark = weft_rt_spawn(run_range, mark);
    } else {
      r.body(r.ctx, r.lo, cut);
    }
    r.lo = cut;
  }
  r.body(r.ctx, r.lo, r.hi);
  if (mark) weft_rt_sync(mark);
}

void weft_rt_omp_loop_as_tasks(weft_body *body, void *ctx, uint64_t count, uint64_t grain) {
  run_range(&(struct range){body, ctx, 0, count, grain});
}
