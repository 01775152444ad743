// Stretches of the host's address space, and sets of them.
#ifndef WEFT_GPU_EXTENT_H
#define WEFT_GPU_EXTENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The bytes [start, end). There are none unless start < end.
struct weft_extent {
  int64_t start, end;
};

#define WEFT_EVERYWHERE ((struct weft_extent){INT64_MIN, INT64_MAX})

// No memory lies beyond this address, and sums of a few lesser ones cannot overflow.
#define WEFT_ADDRESS_LIMIT (INT64_C(1) << (sizeof(void *) == 8 ? 60 : 32))

static inline int64_t weft_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t weft_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline char *weft_pointer(int64_t address) { return (char *)(uintptr_t)address; }
static inline int64_t weft_address(const void *pointer) { return (int64_t)(uintptr_t)pointer; }

static inline bool weft_any(struct weft_extent e) { return e.start < e.end; }
static inline int64_t weft_length(struct weft_extent e) { return weft_any(e) ? e.end - e.start : 0; }

static inline struct weft_extent weft_common(struct weft_extent a, struct weft_extent b) {
  return (struct weft_extent){weft_max(a.start, b.start), weft_min(a.end, b.end)};
}

static inline bool weft_overlap(struct weft_extent a, struct weft_extent b) { return weft_any(weft_common(a, b)); }

static inline struct weft_extent weft_cover(struct weft_extent a, struct weft_extent b) {
  if (!weft_any(a) || !weft_any(b)) return weft_any(a) ? a : b;
  return (struct weft_extent){weft_min(a.start, b.start), weft_max(a.end, b.end)};
}

// Sorted, and no two touch. All zeros is the empty set, and free(at) disposes of one.
struct weft_extents {
  struct weft_extent *at;
  size_t count, capacity;
};

void weft_rt_extents_add(struct weft_extents *set, struct weft_extent e);
void weft_rt_extents_remove(struct weft_extents *set, struct weft_extent e);

// The first stretch of e that is in the set, and the first that is not.
struct weft_extent weft_rt_first_inside(const struct weft_extents *set, struct weft_extent e);
struct weft_extent weft_rt_first_outside(const struct weft_extents *set, struct weft_extent e);

// Loops over such stretches. The body may change the set.
#define WEFT_EACH_PART(part, first, set, e) \
  for (struct weft_extent part = first(set, e); weft_any(part); part = first(set, (struct weft_extent){part.end, (e).end}))
#define WEFT_EACH_INSIDE(part, set, e) WEFT_EACH_PART(part, weft_rt_first_inside, set, e)
#define WEFT_EACH_OUTSIDE(part, set, e) WEFT_EACH_PART(part, weft_rt_first_outside, set, e)

#endif
