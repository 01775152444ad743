// The scheduler's own data, for the files that start, stop and abandon its workers.
#ifndef WEFT_WORKER_H
#define WEFT_WORKER_H

#include "../system/config.h"
#include "scheduler.h"
#include "../system/spin.h"

#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>

// Threads of the program in regions at once; any more run serially.
enum { WEFT_MAX_GUESTS = 256 };

enum weft_rest { WEFT_AWAKE, WEFT_IDLE, WEFT_JOINING, WEFT_NO_THREAD };

// It is full while the counts differ, and whoever evens them has the loot. They lie apart, so that as a
// rule the dealer alone writes one line, and the inbox's own worker the other.
struct weft_inbox {
  alignas(WEFT_CACHE_LINE) atomic_uint dealt;
  struct weft_loot loot;
  const void *_Atomic soon[2]; // hints, which may be read at any time
  alignas(WEFT_CACHE_LINE) atomic_uint claimed;
};

struct weft_worker {
  // What thieves poll: 0 if the deque is empty, else 1 + the heir of its oldest job.
  alignas(WEFT_CACHE_LINE) atomic_uint offer;
  struct weft_worker *_Atomic holder; // of the deque's lock
  struct weft_job *oldest, *newest;

  struct weft_inbox inbox;
  alignas(WEFT_CACHE_LINE) atomic_uint rest;

  // The worker of the outermost region, null in an idle one, and the depth of nesting under it.
  alignas(WEFT_CACHE_LINE) struct weft_worker *_Atomic root;
  atomic_uint level;
  const struct weft_thread *_Atomic borrower;
  atomic_bool engaged; // its thread is running what it stole, and is not counted as searching
  bool dealt;          // it has had a share of a deal since it last looked for work
  bool contended;      // it is backing off from a CPU that it shares

  // These rarely change.
  alignas(WEFT_CACHE_LINE) atomic_bool dismissed; // it takes no more work, and its thread ends
  atomic_bool abandoned;                          // of a root: its caller is leaving
  atomic_bool stopped;                            // it stands still, under such a root
  atomic_uint limit;                              // of a root: the pool's workers below this may help it
  atomic_int thread_id;
  sigjmp_buf *escape; // where its thread goes to end
};

extern struct weft_pool {
  atomic_uint size; // 0 until it is first needed
  unsigned cpus;
  atomic_uint in_use;                             // bounds the workers that have had a thread
  atomic_uint guests;                             // borrowed workers other than number 0
  atomic_uint living;                             // the pool's workers that have a thread
  atomic_uint resting;                            // workers that are idle or joining
  alignas(WEFT_CACHE_LINE) atomic_uint searching; // idle workers that are awake, or napping
  alignas(WEFT_CACHE_LINE) atomic_uint regions;   // changes whenever an outermost region begins
  atomic_uint absent;                             // workers that are napping in a long back-off
  alignas(WEFT_CACHE_LINE) atomic_uint hunger;    // see weft_rt_hunger

  // A region whose workers are threads on loan. They are numbered after all possible guests, the root
  // first, and neither rob the others nor are robbed by them.
  alignas(WEFT_CACHE_LINE) struct {
    atomic_uint open;
    unsigned size;
    void (*end)(void); // gives the threads back
    alignas(WEFT_CACHE_LINE) atomic_uint working; // those besides the root that have found work
  } loan;
} weft_rt_pool;

extern struct weft_worker weft_rt_worker[WEFT_MAX_WORKERS + WEFT_MAX_GUESTS];

#define PEEK(x) atomic_load_explicit(&(x), memory_order_relaxed)
#define POKE(x, value) atomic_store_explicit(&(x), value, memory_order_relaxed)

static inline unsigned weft_first_on_loan(void) { return PEEK(weft_rt_pool.size) + WEFT_MAX_GUESTS; }

// Workers never block this signal, by which they are stopped. Programs have hardly any use for it.
#define WEFT_STOP_SIGNAL SIGSYS

// Reports whether any thread of the program is in a region.
static inline bool weft_has_callers(void) { return PEEK(weft_rt_worker[0].borrower) || PEEK(weft_rt_pool.guests); }

// A deque's lock names its holder, so that it can be taken from one that will never go on.
static inline bool weft_try_lock_deque(struct weft_worker *w, struct weft_worker *holder) {
  return atomic_compare_exchange_strong_explicit(&w->holder, &(struct weft_worker *){0}, holder, memory_order_acquire,
                                                 memory_order_relaxed);
}

static inline void weft_lock_deque(struct weft_worker *w, struct weft_worker *holder) {
  while (!weft_try_lock_deque(w, holder))
    for (unsigned spins = 0; PEEK(w->holder); spins++) weft_back_off(spins);
}

static inline void weft_unlock_deque(struct weft_worker *w) {
  atomic_store_explicit(&w->holder, NULL, memory_order_release);
}

// Reports whether w was resting.
bool weft_rt_wake(struct weft_worker *w);

// Steals and runs work until the worker's thread should end. It starts out counted as searching.
void weft_rt_serve(struct weft_worker *self);

// As weft_rt_enter for an outermost region whose `size` workers are on loan. There is one at a time.
struct weft_worker *weft_rt_open_loan(unsigned size, void (*end)(void));

// Works in such a region until it ends, as its member of that rank. The root has rank 0.
void weft_rt_serve_on_loan(struct weft_worker *root, unsigned rank);

// Ends the outermost region of a thread of the program.
void weft_rt_return_worker(struct weft_worker *self);

#endif
