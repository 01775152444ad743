// Lazy spawning. A thread is eager while its backlog, the offers that nobody has taken, is short.
// Otherwise its spawns are plain calls, until a thief takes an offer or syncs have used them up.
//
// A few offers are enough in a balanced tree, where the oldest are large. Each steal allows one more,
// so that a loop of spawns keeps many thieves busy. In a ragged tree most tasks are tiny, and a thief
// that has used them up gets work from the owner's innermost frame, whose sync soon makes the owner
// wait in turn; only a long backlog keeps them apart. So a thief that keeps getting tiny tasks allows
// more, for longer. Offers that come back untaken use both allowances up, which bounds the wasted
// offers by a multiple of the steals.
#include "pace.h"
#include "../system/spin.h"
#include "../system/stack.h"
#include "../system/system.h"

enum {
  MIN_BACKLOG = 3,
  MAX_ALLOWANCE = 1024,
  OFFERS_PER_STEAL = 16,
  OFFERS_PER_TINY_TASK = 128,
  GRANTS_PER_TINY_TASK = 2,
  RAGGED_SLACK = 4, // one part in this many of that allowance is not refilled at once

  TINY_TASK_NS = 500, // a task that is shorter than this and its offer costs its owner more to lose than to run
  RAGGED = 4,         // tiny tasks in a row; the end of any tree has a few
  HOPELESS = 64,      // more than a ragged tree has between its large tasks
  HOLD_BACK_NS = 250, // for each further one
  MAX_TINY_TASKS = 3 * HOPELESS,

  FREE_STACK = 16 * 1024, // what may be used without asking how much there is
};

struct allowance {
  atomic_uint granted; // by thieves, in all. Like the other totals, it wraps.
  unsigned seen;
  unsigned left; // in offers that may come back
};

struct weft_pace {
  atomic_bool *_Atomic eager;
  unsigned offered; // and not withdrawn
  struct allowance taken, ragged;
  unsigned tiny_tasks; // of this thread as a thief
  uintptr_t start;
};

_Thread_local atomic_bool weft_rt_eager = true;
static _Thread_local struct weft_pace pace;

// Brings an allowance up to date, and returns what it adds to the backlog's limit.
static unsigned settle(struct allowance *a, unsigned offers_per_grant, unsigned returned) {
  unsigned granted = a->granted, most = MAX_ALLOWANCE * offers_per_grant;
  if (granted != a->seen) {
    uint64_t left = a->left + (uint64_t)(granted - a->seen) * offers_per_grant;
    a->left = left > most ? most : (unsigned)left;
    a->seen = granted;
  }
  a->left -= a->left > returned ? returned : a->left;
  return a->left / offers_per_grant;
}

// Returns the backlog less the allowances.
static inline int excess(unsigned returned) {
  unsigned allowed = settle(&pace.taken, OFFERS_PER_STEAL, returned) +
                     settle(&pace.ragged, OFFERS_PER_TINY_TASK, returned);
  return (int)(pace.offered - pace.taken.seen - allowed);
}

// A thief counts and then sets the flag; this clears it and then counts; so no steal is missed.
static void stop_offering(void) {
  weft_rt_eager = false;
  if (pace.taken.granted != pace.taken.seen) weft_set_eager(true);
}

struct weft_pace *weft_rt_pace_offer(unsigned weight, unsigned (*idle)(void)) {
  atomic_store_explicit(&pace.eager, &weft_rt_eager, memory_order_relaxed);
  pace.offered += weight;
  int over = excess(0) - MIN_BACKLOG;
  if (over < 0 || (weight == WEFT_TASK_WEIGHT && over < (int)idle()))
    weft_set_eager(true);
  else if (weft_is_eager())
    stop_offering();
  return &pace;
}

// Offers start again only well below the limit: to refill a backlog of k after every return would
// offer depth^k tasks of a tree, nearly all tiny.
void weft_rt_pace_withdraw(unsigned weight) {
  pace.offered -= weight;
  int over = excess(weight);
  if (over + (int)(pace.ragged.left / OFFERS_PER_TINY_TASK / RAGGED_SLACK) <= 0) weft_set_eager(true);
}

void weft_rt_pace_take(struct weft_pace *owner, unsigned weight) {
  if (weight) owner->taken.granted += weight;
  if (weight == WEFT_TASK_WEIGHT && pace.tiny_tasks >= RAGGED) owner->ragged.granted += GRANTS_PER_TINY_TASK;
  atomic_bool *eager = owner->eager;
  if (!*eager) *eager = true;
}

// Where cores share no cache, even an empty task takes its thief a microsecond, and the offer is as much
// slower. So no fixed time would tell the tiny ones. A task that is barely longer makes up for few of them.
void weft_rt_pace_digest(uint64_t task_ns, unsigned offer_ns) {
  uint64_t worth = task_ns / (TINY_TASK_NS + offer_ns), half = (pace.tiny_tasks + 1) / 2;
  if (worth)
    pace.tiny_tasks -= (unsigned)(2 * worth < half ? 2 * worth : half);
  else if (pace.tiny_tasks < MAX_TINY_TASKS)
    pace.tiny_tasks++;
  if (pace.tiny_tasks <= HOPELESS) return;
  uint64_t until = weft_rt_now_ns() + (pace.tiny_tasks - HOPELESS) * HOLD_BACK_NS;
  for (unsigned spins = 0; weft_rt_now_ns() < until; spins++) weft_back_off(spins); // the owner may need this CPU
}

void weft_rt_pace_start(void) { pace.start = WEFT_HERE; }

void weft_rt_pace_reset(void) {
  pace = (struct weft_pace){.offered = 0};
  weft_set_eager(true);
}

static bool stack_is_low(void) {
  uintptr_t here = WEFT_HERE;
  if (here + FREE_STACK > pace.start) return false;
  struct weft_stack stack = weft_rt_stack;
  bool known = stack.kind != WEFT_FOREIGN_STACK && stack.low < here && pace.start < stack.high;
  return !known || pace.start - here > (pace.start - stack.low) / 3;
}

bool weft_rt_pace_allows(void) {
  if (!stack_is_low()) return true;
  weft_set_eager(false);
  return false;
}
