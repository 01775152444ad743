// Child stealing. A spawn that is offered leaves a task behind, and its parent carries on. Each
// thread keeps its tasks in a list, in the order of their tickets. All that a sync region needs is a
// mark, the ticket of its first task, and its sync joins tasks from the newest back to that one.
// Where regions overlap, that joins some early, which is always a correct schedule.
//
// A task comes before its continuation in serial order, so it takes its parent's views with it, and
// gives them back at the join. Neighbours that have finished are merged before then, so a loop of
// spawns needs no more tasks than are unfinished.
#include "task.h"
#include "../system/aligned.h"
#include "../system/spin.h"
#include "../system/system.h"
#include "views.h"

#include <errno.h>
#include <pthread.h>

enum {
  MIN_SWEEP = 64, // the fewest tasks that are worth looking through
  OFFERS_PER_SAMPLE = 16,
  LONGEST_OFFER_NS = 4000, // a longer one has lost its CPU, or has woken a thread
};

static _Thread_local struct {
  struct weft_task *newest;
  struct weft_task *spare; // its first is the reserved one
  uint64_t tickets;
  unsigned count, swept; // of the list, now and after the last sweep
  unsigned offer_ns;     // a running mean
  // Set while the list changes. A spawn is then a signal handler's or a reducer's, and a plain call.
  atomic_bool locked;
} tasks;

static void set_locked(bool locked) {
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&tasks.locked, locked, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
}

// Memory

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_spares(void *unused) {
  (void)unused;
  for (struct weft_task *task; (task = tasks.spare); weft_aligned_free(task)) tasks.spare = task->older;
}

__attribute__((constructor(101))) static void watch_exits(void) {
  has_exit_key = pthread_key_create(&exit_key, free_spares) == 0;
}

static void *allocate(size_t size) {
  int saved = errno;
  void *memory = weft_aligned_alloc(size, WEFT_CACHE_LINE);
  if (has_exit_key) pthread_setspecific(exit_key, &tasks);
  errno = saved;
  return memory;
}

// Takes the task that *link points to out of the list.
static void discard(struct weft_task **link) {
  struct weft_task *task = *link;
  if (task->ctx != task->room) weft_aligned_free(task->ctx);
  *link = task->older;
  task->older = tasks.spare;
  tasks.spare = task;
  if (--tasks.count < tasks.swept) tasks.swept = tasks.count;
}

static void sweep(void) {
  for (struct weft_task **link = &tasks.newest, *task; (task = *link) && task->older;) {
    if (task->older->ticket < task->mark || task->pending || task->older->pending) {
      link = &task->older;
      continue;
    }
    weft_rt_task_state_append(&task->older->state, &task->state);
    discard(link);
  }
  tasks.swept = tasks.count;
}

// Spawn and sync

void *weft_rt_task_reserve(const struct weft_executor *executor, uint64_t size) {
  if (atomic_load_explicit(&tasks.locked, memory_order_relaxed)) return NULL;
  set_locked(true);
  if (tasks.count >= 2 * tasks.swept + MIN_SWEEP) sweep();
  if (!tasks.spare && (tasks.spare = allocate(sizeof *tasks.spare))) tasks.spare->older = NULL;
  struct weft_task *task = tasks.spare;
  if (!task || !(task->ctx = size <= sizeof task->room ? task->room : allocate((size_t)size))) {
    set_locked(false);
    return NULL;
  }
  task->executor = executor;
  return task->ctx;
}

static void offer_and_time(struct weft_task *task) {
  uint64_t began = weft_rt_now_ns();
  task->executor->offer(task, false);
  uint64_t took = weft_rt_now_ns() - began;
  tasks.offer_ns = (3 * tasks.offer_ns + (took < LONGEST_OFFER_NS ? (unsigned)took : LONGEST_OFFER_NS)) / 4;
}

uint64_t weft_rt_spawn(weft_task_body *body, uint64_t mark) {
  struct weft_task *task = tasks.spare;
  tasks.spare = task->older;
  task->body = body;
  task->ticket = ++tasks.tickets;
  if (!mark || !tasks.newest || tasks.newest->ticket < mark) mark = task->ticket;
  task->mark = mark;
  task->offer_ns = tasks.offer_ns;
  task->older = tasks.newest;
  tasks.newest = task;
  tasks.count++;
  atomic_store_explicit(&task->pending, 1, memory_order_relaxed);
  weft_task_state_capture(&task->state);
  set_locked(false);
  bool first = mark == task->ticket;
  if (!first && task->ticket % OFFERS_PER_SAMPLE == 0)
    offer_and_time(task);
  else
    task->executor->offer(task, first);
  return mark;
}

static void join_newest(void) {
  struct weft_task *task = tasks.newest;
  bool first = task->mark == task->ticket;
  task->mark = task->ticket; // other tasks may run meanwhile, and must not sweep this one away
  bool apart = task->executor->join(task, first);
  set_locked(true);
  if (apart) weft_rt_task_state_finish(&task->state);
  discard(&tasks.newest);
  set_locked(false);
}

void weft_rt_sync(uint64_t mark) {
  while (tasks.newest && tasks.newest->ticket >= mark) join_newest();
}

// A task that does not use the reducer may still have taken its views along.
void weft_rt_reducer_end(void *reducer) {
  while (!weft_rt_views_forget(reducer) && tasks.newest) join_newest();
}
