// Stopping the workers of a loop whose caller will not come back to it: a signal handler jumps out or
// exits, or the thread is cancelled. The loop's data are still on the caller's stack at that point.
//
// One iteration may take hours, so the workers are interrupted by a signal, whose handler is installed
// only for the occasion. They and the caller may be anywhere, in the scheduler too. That works because
// the scheduler changes its counters only in critical sections, a lock names its holder, and a deque
// holds the jobs of one outermost region only. The steps are:
//
//  1. Every worker under the region stands still in the handler. None unwinds yet, since the others
//     may be using its frames. A thief that comes too late to be seen drops its loot.
//  2. The caller empties their deques and inboxes, and frees the locks that they held.
//  3. The workers jump out and their threads end, so no thread-local state needs repair.
#include "pace.h"
#include "../system/system.h"
#include "worker.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct weft_worker *const workers = weft_rt_worker;

// The signal

static atomic_bool lock;
static unsigned users; // of the handler
static struct sigaction programs_action;

static void forward(int signal, siginfo_t *info, void *context) {
  if (programs_action.sa_handler == SIG_IGN) return;
  if (programs_action.sa_handler == SIG_DFL) {
    sigaction(signal, &programs_action, NULL);
    raise(signal);
  } else if (programs_action.sa_flags & SA_SIGINFO) {
    programs_action.sa_sigaction(signal, info, context);
  } else {
    programs_action.sa_handler(signal);
  }
}

static void stand_still(int signal, siginfo_t *info, void *context) {
  int id = weft_rt_thread_id();
  struct weft_worker *self = workers + 1, *end = workers + weft_rt_pool.size;
  while (self < end && (self->thread_id != id || self->rest == WEFT_NO_THREAD)) self++;
  if (info->si_code != SI_TKILL || info->si_pid != getpid()) forward(signal, info, context);
  if (self == end || !self->engaged || !self->root->abandoned) return;
  self->stopped = true;
  while (self->stopped) sched_yield();
  siglongjmp(*self->escape, 1);
}

static void borrow_signal(void) {
  weft_lock(&lock);
  struct sigaction action = {.sa_sigaction = stand_still, .sa_flags = SA_SIGINFO | SA_RESTART};
  if (users++ == 0) {
    sigaction(WEFT_STOP_SIGNAL, NULL, &programs_action);
    sigaction(WEFT_STOP_SIGNAL, &action, NULL);
  }
  weft_unlock(&lock);
}

static void return_signal(void) {
  weft_lock(&lock);
  if (--users == 0) {
    sigaction(WEFT_STOP_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); // discards those in flight
    sigaction(WEFT_STOP_SIGNAL, &programs_action, NULL);
  }
  weft_unlock(&lock);
}

// The steps

static bool stands_under(const struct weft_worker *w, const struct weft_worker *root) {
  return w == root || (w->root == root && w->stopped && w->root == root);
}

// A worker that is just coming or going ignores the signal, and gets another.
static void stop_workers(const struct weft_worker *root) {
  for (bool running = true; running;) {
    running = false;
    for (struct weft_worker *w = workers + 1; w < workers + weft_rt_pool.size; w++) {
      if (w->root != root || w->stopped) continue;
      syscall(SYS_tgkill, getpid(), w->thread_id, WEFT_STOP_SIGNAL);
      running = true;
    }
    if (running) sched_yield();
  }
}

static void empty_and_unlock(struct weft_worker *w) {
  w->oldest = w->newest = NULL;
  w->offer = 0;
  weft_unlock_deque(w);
}

// Another caller may be doing the same, so the locks that are held go before any is waited for.
static void clear_work(struct weft_worker *root) {
  struct weft_worker *end = workers + weft_rt_pool.in_use;
  for (struct weft_worker *w = workers; w < end; w++) {
    struct weft_worker *holder = w->holder;
    if (!holder || !stands_under(holder, root) || w->holder != holder) continue;
    if (stands_under(w, root))
      empty_and_unlock(w);
    else
      weft_unlock_deque(w);
  }
  for (struct weft_worker *w = workers; w < end; w++) {
    if (root == workers) w->inbox.claimed = w->inbox.dealt;
    if (!stands_under(w, root)) continue;
    weft_lock_deque(w, root);
    empty_and_unlock(w);
    weft_rt_wake(w); // it may be counted as resting at a join
  }
}

static void release_workers(const struct weft_worker *root) {
  struct weft_worker *end = workers + weft_rt_pool.size;
  for (struct weft_worker *w = workers + 1; w < end; w++)
    if (stands_under(w, root)) w->stopped = false;
  for (struct weft_worker *w = workers + 1; w < end; w++)
    while (w->root == root) sched_yield();
}

static void abandon(struct weft_worker *root) {
  root->abandoned = true;
  borrow_signal();
  stop_workers(root);
  return_signal();
  clear_work(root);
  release_workers(root);
  root->abandoned = false;
  root->level = 0;
  weft_rt_return_worker(root);
}

// The thread may have been interrupted before it had noted which worker it has borrowed.
void weft_rt_abandon(void) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  for (struct weft_worker *w = workers; w < workers + weft_rt_pool.in_use; w++)
    if (w->borrower == &weft_rt_thread) abandon(w);
  weft_rt_pace_reset();
  weft_rt_end_critical(&section);
}
