// Whether a thread of the program, outside any region, may share its work with the pool.
#ifndef WEFT_ADMIT_H
#define WEFT_ADMIT_H

#include <stdbool.h>
#include <stdint.h>

enum weft_verdict {
  WEFT_ALONE,
  WEFT_IF_LONG, // alone for now, but ask again once the work has lasted weft_rt_long_ns
  WEFT_SHARED,  // the pool is ready, and weft_rt_enter may follow
  WEFT_ON_LOAN, // weft_rt_enter_on_loan may follow
  WEFT_ON_HIDDEN_LOAN, // likewise, for work that may call code which uses OpenMP
};

// `allocates` says that the work may call malloc. It may be called in a signal handler, and leaves
// errno as it was.
enum weft_verdict weft_rt_admit(bool allocates, bool is_long);

// The same for a loop of so many iterations.
enum weft_verdict weft_rt_admit_loop(bool allocates, bool is_long, uint64_t count);

// Begins an outermost region as the verdict allows, or returns null.
struct weft_worker *weft_rt_enter_as(enum weft_verdict verdict);

// How long work must last to be worth starting the pool for it alone.
uint64_t weft_rt_long_ns(void);

// Reports whether the calling thread has so little stack left that it had better work alone.
static inline bool weft_is_cramped(uintptr_t room) { return room < 32 << 10; }

#endif
