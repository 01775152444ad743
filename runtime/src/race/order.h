// Which earlier accesses are logically parallel to the strand that is running.
//
// Tasks are numbered as they start, and run to their ends at once, so a task and its descendants have consecutive
// numbers. An access is parallel to the running strand if and only if its task lies within one that has ended and
// has not been synced. These are the P-bags of SP-bags (Feng and Leiserson, 1997), kept as a sorted stack of
// intervals: an end pushes one, and a sync pops those of its region.
#ifndef WEFT_RACE_ORDER_H
#define WEFT_RACE_ORDER_H

#include "context.h"

// A stamp records an access: the number of the task, and below it the point. 0 stands for no access.
typedef uint64_t weft_stamp;
#define WEFT_ONE_TASK (UINT64_C(1) << WEFT_POINT_BITS)

static inline weft_context weft_point_of(weft_stamp stamp) { return (weft_context)(stamp % WEFT_ONE_TASK); }

// The tasks of [low, high) were started, directly or not, by one spawn that held these locks.
struct weft_interval {
  weft_stamp low, high;
  weft_context spawn;
  uint32_t locks;
};

// Only the thread that is being checked may use this.
extern struct weft_order {
  weft_stamp now;        // the running task
  weft_stamp low, width; // the hull of the intervals
  uint64_t version;      // changes when they do, and is less than WEFT_ONE_TASK / 2
  uint32_t locks;        // the set that the running task holds
  uint32_t inherited;    // the set that it started with
  // Recent answers: a task, twice the version, and 1 if it was parallel.
  uint64_t verdicts[1024];
} weft_rt_race_order;

// What the calling thread does with an access.
enum weft_mode { WEFT_IGNORE, WEFT_CHECK, WEFT_CHECK_WITH_LOCKS };
extern WEFT_RACE_LOCAL struct weft_strand {
  enum weft_mode mode;
  bool owner; // the detector is this thread's, from its outermost spawn to the sync of that
  int64_t suspended;
} weft_rt_race_strand;

// Brings the mode up to date.
static inline void weft_set_mode(void) {
  struct weft_strand *s = &weft_rt_race_strand;
  s->mode = !s->owner || s->suspended > 0 ? WEFT_IGNORE : weft_rt_race_order.locks ? WEFT_CHECK_WITH_LOCKS : WEFT_CHECK;
}

// Returns the interval that holds a stamp, or null if the access precedes the running strand.
const struct weft_interval *weft_rt_race_interval(weft_stamp stamp);

// The running task ends, and its descendants' numbers are below `high`. Intervals below `first` are another region's.
void weft_rt_race_push_interval(weft_stamp high, weft_context spawn, size_t first);
size_t weft_rt_race_intervals(void);
void weft_rt_race_keep_intervals(size_t count);

enum weft_verdict { WEFT_SERIAL, WEFT_PARALLEL, WEFT_UNKNOWN };

// Answers in a few instructions, or not at all.
static inline enum weft_verdict weft_quick_verdict(weft_stamp stamp) {
  const struct weft_order *o = &weft_rt_race_order;
  if (stamp - o->low >= o->width) return WEFT_SERIAL;
  uint64_t task = stamp / WEFT_ONE_TASK, known = o->verdicts[task % 1024] ^ (task * WEFT_ONE_TASK + 2 * o->version);
  return known < WEFT_UNKNOWN ? (enum weft_verdict)known : WEFT_UNKNOWN;
}

static inline bool weft_is_parallel(weft_stamp stamp) {
  enum weft_verdict verdict = weft_quick_verdict(stamp);
  return verdict == WEFT_UNKNOWN ? weft_rt_race_interval(stamp) != NULL : verdict == WEFT_PARALLEL;
}

#endif
