#include "extent.h"
#include "fatal.h"

#include <string.h>

// The index of the first member that ends after an address.
static size_t first_past(const struct weft_extents *set, int64_t address) {
  size_t lo = 0, hi = set->count;
  while (lo < hi) {
    size_t middle = lo + (hi - lo) / 2;
    if (set->at[middle].end > address) hi = middle;
    else lo = middle + 1;
  }
  return lo;
}

// Replaces the members [first, last) by `count` others, which are at most one more.
static void splice(struct weft_extents *set, size_t first, size_t last, const struct weft_extent *with, size_t count) {
  if (set->count == set->capacity) {
    set->capacity = 2 * set->capacity + 4;
    set->at = weft_rt_resize_records(set->at, set->capacity * sizeof *set->at);
  }
  if (first + count != last) memmove(set->at + first + count, set->at + last, (set->count - last) * sizeof *set->at);
  memcpy(set->at + first, with, count * sizeof *with);
  set->count += first + count - last;
}

void weft_rt_extents_add(struct weft_extents *set, struct weft_extent e) {
  if (!weft_any(e)) return;
  size_t first = first_past(set, e.start - 1), last = first;
  while (last < set->count && set->at[last].start <= e.end) e = weft_cover(e, set->at[last++]);
  splice(set, first, last, &e, 1);
}

void weft_rt_extents_remove(struct weft_extents *set, struct weft_extent e) {
  size_t first = first_past(set, e.start), last = first, count = 0;
  while (last < set->count && weft_overlap(set->at[last], e)) last++;
  if (first == last) return;
  struct weft_extent before = {set->at[first].start, e.start}, after = {e.end, set->at[last - 1].end}, left[2];
  if (weft_any(before)) left[count++] = before;
  if (weft_any(after)) left[count++] = after;
  splice(set, first, last, left, count);
}

struct weft_extent weft_rt_first_inside(const struct weft_extents *set, struct weft_extent e) {
  size_t i = first_past(set, e.start);
  return i < set->count ? weft_common(set->at[i], e) : (struct weft_extent){0};
}

struct weft_extent weft_rt_first_outside(const struct weft_extents *set, struct weft_extent e) {
  size_t i = first_past(set, e.start);
  if (i < set->count && set->at[i].start <= e.start) e.start = set->at[i++].end;
  if (i < set->count) e.end = weft_min(e.end, set->at[i].start);
  return e;
}
