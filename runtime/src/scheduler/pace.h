// When a thread should offer work to others, and when it should just do it.
#ifndef WEFT_PACE_H
#define WEFT_PACE_H

#include "../abi.h"

#include <stdatomic.h>

// What an offer adds to its owner's backlog. A loop is enough by itself.
enum { WEFT_TASK_WEIGHT = 1, WEFT_LOOP_WEIGHT = 4 };

// A thread's account of its offers. Other threads may use it while one of those is open.
struct weft_pace;

// The owner's side. `idle` counts the workers that have nothing to do.
struct weft_pace *weft_rt_pace_offer(unsigned weight, unsigned (*idle)(void));
void weft_rt_pace_withdraw(unsigned weight);

// A thief's side: it took an offer, or with a weight of 0 found none that it may take.
void weft_rt_pace_take(struct weft_pace *owner, unsigned weight);

// Notes how long a stolen task took, and what an offer costs its owner. If all are tiny, it leaves their
// owners in peace for a while.
void weft_rt_pace_digest(uint64_t task_ns, unsigned offer_ns);

// Notes that the caller's frame is the outermost in which this thread does parallel work.
void weft_rt_pace_start(void);

// Forgets the offers of a region that was abandoned.
void weft_rt_pace_reset(void);

// Reports whether this thread should offer work now. Offers take more stack than serial code does,
// so they stop where a third of the room that there was at weft_rt_pace_start is used.
bool weft_rt_pace_allows(void);

// Makes this thread offer work again, or stop.
static inline void weft_set_eager(bool eager) {
  atomic_store_explicit(&weft_rt_eager, eager, memory_order_relaxed);
}

static inline bool weft_is_eager(void) {
  return atomic_load_explicit(&weft_rt_eager, memory_order_relaxed);
}

#endif
