// What transformed loops need besides threads: scratch memory, and the test that rows are distinct.
// The original loop runs instead when either fails, so neither may leave a trace in errno.

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"

enum { CACHE_LINE = 64 };

void *weft_rt_scratch(uint64_t bytes) {
  int saved = errno;
  void *memory = aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
  errno = saved;
  return memory;
}

void weft_rt_release(void *memory) {
  int saved = errno;
  free(memory);
  errno = saved;
}

struct extent {
  uintptr_t start, end;
  bool written;
};

static int by_start(const void *a, const void *b) {
  uintptr_t x = ((const struct extent *)a)->start, y = ((const struct extent *)b)->start;
  return (x > y) - (x < y);
}

static bool is_empty(const struct weft_span *span) { return span->count <= 0 || span->hi <= span->lo; }

// Returns the end of what it wrote to out, or NULL if an extent wraps round.
static struct extent *list_extents(const struct weft_span *span, struct extent *out) {
  for (int64_t i = 0; i < span->count; i++) {
    uintptr_t row = (uintptr_t)span->start;
    if (span->stride != 0) memcpy(&row, span->start + i * span->stride, sizeof row);
    *out = (struct extent){row + (uintptr_t)span->lo, row + (uintptr_t)span->hi, span->written != 0};
    if (out->end < out->start) return NULL;
    out++;
  }
  return out;
}

static bool sorted_extents_apart(const struct extent *extents, size_t count) {
  uintptr_t touched = 0, written = 0; // how far the extents so far reach
  for (const struct extent *e = extents; e < extents + count; e++) {
    if (e->start < (e->written ? touched : written)) return false;
    if (e->end > touched) touched = e->end;
    if (e->written) written = e->end;
  }
  return true;
}

int64_t weft_rt_apart(const struct weft_span *spans, int64_t count) {
  enum { MAX_ROWS = 1 << 26 };
  size_t total = 0;
  for (int64_t i = 0; i < count; i++) {
    if (spans[i].count > MAX_ROWS) return false;
    if (!is_empty(&spans[i])) total += (size_t)spans[i].count;
  }
  int saved = errno;
  struct extent *extents = malloc((total + 1) * sizeof *extents), *end = extents;
  for (int64_t i = 0; i < count && end != NULL; i++)
    if (!is_empty(&spans[i])) end = list_extents(&spans[i], end);
  if (end != NULL) qsort(extents, total, sizeof *extents, by_start);
  bool apart = end != NULL && sorted_extents_apart(extents, total);
  free(extents);
  errno = saved;
  return apart;
}
