// Call stacks. A point is a site in a context, and is also the context of whatever is called there.
#ifndef WEFT_RACE_CONTEXT_H
#define WEFT_RACE_CONTEXT_H

#include "race_abi.h"

enum { WEFT_POINT_BITS = 24 };

weft_context weft_rt_race_find_point(weft_context context, struct weft_race_site *site);

// A site remembers its last point. This reports whether that is the one for a context.
static inline bool weft_cached_point(weft_context context, struct weft_race_site *site, weft_context *point) {
  uint64_t cache = atomic_load_explicit(&site->cache, memory_order_relaxed);
  *point = (weft_context)(cache >> 32);
  return (weft_context)cache == ~context;
}

static inline weft_context weft_point(weft_context context, struct weft_race_site *site) {
  weft_context point;
  return weft_cached_point(context, site, &point) ? point : weft_rt_race_find_point(context, site);
}

struct weft_frame {
  const struct weft_race_site *site; // null for a root
  weft_context caller;
  bool recursive; // the stack may have come back to this site, and the frames in between are left out
};

struct weft_frame weft_rt_race_frame(weft_context point);

// The lowest address that the thread's stack has reached since this was last set.
extern WEFT_RACE_LOCAL uintptr_t weft_rt_race_stack_low;

static inline void weft_note_stack(void) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (here < weft_rt_race_stack_low) weft_rt_race_stack_low = here;
}

#endif
