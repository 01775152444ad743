// The test that rows are distinct. It sorts their extents in scratch memory, where qsort would allocate.

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "../abi.h"

struct extent {
  uintptr_t start, end;
  bool written;
};

// Returns the end of the ascending run that begins at `from`.
static size_t run_end(const struct extent *extents, size_t from, size_t count) {
  if (from == count) return count;
  while (++from < count && extents[from - 1].start <= extents[from].start) {}
  return from;
}

// A natural merge sort, since rows mostly lie in order already. Returns the array with the result.
static struct extent *sort_by_start(struct extent *in, struct extent *out, size_t count) {
  while (run_end(in, 0, count) < count) {
    for (size_t at = 0; at < count;) {
      size_t middle = run_end(in, at, count), end = run_end(in, middle, count);
      for (size_t left = at, right = middle; at < end; at++)
        out[at] = in[right == end || (left < middle && in[left].start <= in[right].start) ? left++ : right++];
    }
    struct extent *merged = out;
    out = in;
    in = merged;
  }
  return in;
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
  enum { MAX_ROWS = 1 << 26, FEW_ROWS = 8 };
  uint64_t total = 0;
  for (int64_t i = 0; i < count; i++) {
    if (spans[i].count > MAX_ROWS) return false;
    if (!is_empty(&spans[i])) total += (uint64_t)spans[i].count;
  }
  struct extent few[2 * FEW_ROWS];
  struct extent *extents = total <= FEW_ROWS ? few : weft_rt_scratch(2 * total * sizeof *extents), *end = extents;
  for (int64_t i = 0; i < count && end != NULL; i++)
    if (!is_empty(&spans[i])) end = list_extents(&spans[i], end);
  bool apart = end != NULL && sorted_extents_apart(sort_by_start(extents, end, (size_t)total), (size_t)total);
  if (extents != few) weft_rt_release(extents);
  return apart;
}
