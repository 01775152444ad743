// Lazy spawning. A thread is eager while its backlog, the offers that nobody has taken, is short.
// Otherwise its spawns are plain calls, until a thief or a sync shortens the backlog.
//
// A few offers are enough in a balanced tree, where the oldest are large. In a ragged one most are
// tiny, and a thief that has used them up gets work from the owner's innermost frame, whose sync
// soon makes the owner wait in turn. So each steal lets the backlog grow by one, and offers that come
// back untaken shrink it again. That bounds the wasted offers by a multiple of the steals.
#include "pace.h"
#include "thread.h"

enum {
  MIN_BACKLOG = WEFT_LOOP_WEIGHT,
  MAX_EXTRA_BACKLOG = 1024,
  OFFERS_PER_STEAL = 32,
  FREE_STACK = 16 * 1024, // what may be used without asking how much there is
};

struct weft_pace {
  atomic_bool *_Atomic eager;
  atomic_uint taken;
  unsigned offered; // and not withdrawn. Both counts wrap.
  unsigned credited, credit;
  uintptr_t start;
  struct weft_stack stack;
};

_Thread_local atomic_bool weft_rt_eager = true;
static _Thread_local struct weft_pace pace;

static bool backlog_is_short(unsigned (*idle)(void)) {
  unsigned taken = pace.taken, backlog = pace.offered - taken;
  uint64_t credit = pace.credit + (uint64_t)(taken - pace.credited) * OFFERS_PER_STEAL;
  pace.credit = credit < MAX_EXTRA_BACKLOG * OFFERS_PER_STEAL ? (unsigned)credit : MAX_EXTRA_BACKLOG * OFFERS_PER_STEAL;
  pace.credited = taken;
  unsigned limit = MIN_BACKLOG + pace.credit / OFFERS_PER_STEAL;
  return backlog < limit || backlog < limit + idle();
}

static void decide(unsigned (*idle)(void)) {
  if (backlog_is_short(idle)) {
    weft_set_eager(true);
  } else if (weft_is_eager()) {
    // A thief counts and then sets the flag; this clears it and then counts; so no steal is missed.
    weft_rt_eager = false;
    if (pace.taken != pace.credited) weft_set_eager(true);
  }
}

struct weft_pace *weft_rt_pace_offer(unsigned weight, unsigned (*idle)(void)) {
  atomic_store_explicit(&pace.eager, &weft_rt_eager, memory_order_relaxed);
  pace.offered += weight;
  decide(idle);
  return &pace;
}

void weft_rt_pace_withdraw(unsigned weight, unsigned (*idle)(void)) {
  pace.offered -= weight;
  pace.credit -= weight < pace.credit ? weight : pace.credit;
  decide(idle);
}

void weft_rt_pace_take(struct weft_pace *owner, unsigned weight) {
  if (weight) owner->taken += weight;
  atomic_bool *eager = owner->eager;
  if (!*eager) *eager = true;
}

void weft_rt_pace_start(void) { pace.start = (uintptr_t)__builtin_frame_address(0); }

static bool stack_is_low(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (here + FREE_STACK > pace.start) return false;
  if (!pace.stack.high) pace.stack = weft_rt_thread_stack();
  bool known = pace.stack.low < here && pace.start < pace.stack.high; // not so in a coroutine
  return !known || pace.start - here > here - pace.stack.low;
}

bool weft_rt_pace_allows(void) {
  if (!stack_is_low()) return true;
  weft_set_eager(false);
  return false;
}
