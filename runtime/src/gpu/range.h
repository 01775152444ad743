// Interval arithmetic on the integers.
#ifndef WEFT_GPU_RANGE_H
#define WEFT_GPU_RANGE_H

#include "abi.h"

// The integers from lo to hi. A lo of INT64_MIN is no bound, nor is a hi of INT64_MAX. The other way
// round they are bounds like any other: {INT64_MAX, INT64_MAX} is that number and all above it.
struct weft_range {
  int64_t lo, hi;
};

#define WEFT_NO_INTEGER ((struct weft_range){INT64_MAX, INT64_MIN})
#define WEFT_ANY_INTEGER ((struct weft_range){INT64_MIN, INT64_MAX})

static inline bool weft_is_empty(struct weft_range r) { return r.lo > r.hi; }
static inline bool weft_is_bounded(struct weft_range r) { return r.lo != INT64_MIN && r.hi != INT64_MAX; }

// How many of a and b a step uses.
static inline int weft_operand_count(enum weft_op op) {
  if (op <= WEFT_ARG) return 0;
  return op == WEFT_SHR || (op >= WEFT_LEAST && op != WEFT_LOAD) ? 1 : 2;
}

// The result of any step that has operands, but for a load. With one operand, b is a.
struct weft_range weft_rt_range_apply(const struct weft_step *step, struct weft_range a, struct weft_range b);

// All the signed integers of so many bits.
struct weft_range weft_rt_signed_range(int64_t bits);

#endif
