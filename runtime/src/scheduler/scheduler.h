// The work-stealing scheduler, which knows jobs only as things that can be split.
#ifndef WEFT_SCHEDULER_H
#define WEFT_SCHEDULER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct weft_pace;
struct weft_worker;

// Workers [first, first + size), among which work is to be dealt out; the first has it now.
struct weft_team {
  unsigned first, size;
};

// What a thief takes from a job. It must not point into the job, which may end at any time.
struct weft_loot {
  void (*run)(struct weft_worker *thief, const struct weft_loot *loot);
  void *source;
  uint32_t lo, hi;
  struct weft_team team;
};

enum { WEFT_NO_HEIR = 1 << 30 };

enum weft_split { WEFT_TOOK_NOTHING, WEFT_TOOK_SOME, WEFT_TOOK_ALL };

// Work that its owner offers to thieves. It lives on the owner's stack, from push to pop.
struct weft_job {
  // Called by one thief at a time, while the owner may be at work on the job.
  enum weft_split (*split)(struct weft_job *job, struct weft_loot *loot);
  // The worker that should be the next to steal, or 0 for any. Others hold back for a moment,
  // and all do if it is WEFT_NO_HEIR.
  unsigned heir;
  unsigned weight; // in its owner's backlog

  // The rest is the scheduler's.
  bool queued, pushed;
  unsigned level;
  struct weft_worker *root;
  struct weft_pace *pace;
  struct weft_job *older, *newer;
};

// Begins a fork-join region on this thread and returns the thread's worker, or null if the region
// must run serially. An outermost region must have been admitted. Regions nest, and each that began
// ends with weft_rt_leave.
struct weft_worker *weft_rt_enter(void);
void weft_rt_leave(struct weft_worker *self);

// Ends all of this thread's regions, wherever it was interrupted in them, and stops the workers that
// are running their jobs. The frames of those regions must still be intact.
void weft_rt_abandon(void);

// What the scheduler keeps for each thread. It is here because every offer looks at it.
extern _Thread_local struct weft_thread {
  struct weft_worker *_Atomic worker;
  atomic_bool may_nest;
  atomic_bool may_stop; // its outermost region is a loop that takes none of the program's locks
  unsigned limit;       // on the workers of its outermost regions, or 0
} weft_rt_thread;

// Returns how many of so many workers the calling thread may use.
static inline unsigned weft_limited(unsigned count) {
  return weft_rt_thread.limit && weft_rt_thread.limit < count ? weft_rt_thread.limit : count;
}

// The calling thread's worker, or null outside any region.
static inline struct weft_worker *weft_current(void) {
  return atomic_load_explicit(&weft_rt_thread.worker, memory_order_relaxed);
}

// Reports whether all of the pool's workers are leaving their CPUs to other threads.
bool weft_rt_machine_is_busy(void);

// Returns a number that changes whenever a worker has looked for work in vain for some microseconds.
unsigned weft_rt_hunger(void);

// The workers that a region that has just begun can expect to find idle.
struct weft_team weft_rt_team(const struct weft_worker *self);

// Offers a job that has work for up to `thieves` others.
void weft_rt_push(struct weft_worker *self, struct weft_job *job, unsigned thieves);
// Withdraws a job, and reports false if thieves had taken it all. Afterwards none is looking at it.
bool weft_rt_pop(struct weft_worker *self, struct weft_job *job);

// Deals loot to the first worker of its team, which lies within weft_rt_team and is dealt nothing
// else in that region. `soon` is memory that the loot will read. The job is the scheduler's to fill.
// Loot that is `brief` is not offered to others, unless that worker is asleep.
void weft_rt_deal(struct weft_worker *self, struct weft_job *job, struct weft_loot loot, const void *soon, bool brief);
// Withdraws such a job, and runs its loot unless another worker has taken it, which the caller may know.
void weft_rt_reclaim(struct weft_worker *self, struct weft_job *job, bool taken);

// Helps others until *pending is 0.
void weft_rt_join(struct weft_worker *self, const atomic_uint *pending);
// Takes amount off a count that joiner is or will be waiting for.
void weft_rt_complete(struct weft_worker *joiner, atomic_uint *pending, unsigned amount);

// Brackets a call of the program's own code, the only place where a region may begin inside
// another. Anywhere else it would be a signal handler's, and could wait for this thread's own locks.
static inline void weft_allow_nesting(bool allow) {
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&weft_rt_thread.may_nest, allow, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
}

#endif
