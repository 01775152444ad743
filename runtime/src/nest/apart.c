// The test that rows are distinct. Rows mostly lie in order of address, and tables mostly lie apart, and
// then one pass over each table decides. Only tables whose hulls meet are compared row by row, and only
// those that are out of order are sorted first: in scratch memory, where qsort would allocate.

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "../abi.h"

enum { MAX_ROWS = 1 << 26, FEW_SPANS = 12, BLOCK = 64, SMALL_BUCKET = 16 };

// The rows of a span. Each is the `width` bytes from `offset` after its pointer.
struct rows {
  const char *table;
  ptrdiff_t stride;
  size_t count;
  uintptr_t offset, width;
  uintptr_t start, end; // of the hull
  bool written, ascending, needs_sort;
};

static uintptr_t pointer_at(const char *table, ptrdiff_t stride, size_t i) {
  uintptr_t pointer;
  memcpy(&pointer, table + (ptrdiff_t)i * stride, sizeof pointer);
  return pointer;
}

static uintptr_t pointer_of(const struct rows *r, size_t i) { return pointer_at(r->table, r->stride, i); }

// Rows that are only read may overlap each other.
static uintptr_t least_gap(const struct rows *r) { return r->written ? r->width : 0; }

// Reports whether each of the pointers at `upper` is at least `gap` above its fellow at `lower`. It collects
// sign bits, which SSE2 can do and a comparison of 64 bits it cannot, and so says no to a pointer with that bit.
static inline bool all_above(const char *upper, const char *lower, ptrdiff_t stride, size_t count, uint64_t gap) {
  uint64_t signs = 0;
  for (size_t from = 0; from < count && !(signs >> 63); from += BLOCK)
    for (size_t i = from, to = count - from < BLOCK ? count : from + BLOCK; i < to; i++) {
      uint64_t high = pointer_at(upper, stride, i), low = pointer_at(lower, stride, i);
      signs |= high | low | (high - low) | (high - low - gap);
    }
  return !(signs >> 63);
}

// Reports whether the rows are in order and far enough apart. If they descend it turns the table round.
static bool find_order(struct rows *r) {
  bool descends = pointer_of(r, 0) > pointer_of(r, r->count - 1);
  const char *next = r->table + r->stride, *upper = descends ? r->table : next, *lower = descends ? next : r->table;
  bool ordered = r->stride == sizeof(void *) ? all_above(upper, lower, sizeof(void *), r->count - 1, least_gap(r))
                                             : all_above(upper, lower, r->stride, r->count - 1, least_gap(r));
  if (ordered && descends) {
    r->table += (ptrdiff_t)(r->count - 1) * r->stride;
    r->stride = -r->stride;
  }
  return ordered;
}

struct bounds {
  uintptr_t least, most;
};

static struct bounds widen(struct bounds b, uintptr_t x) {
  return (struct bounds){x < b.least ? x : b.least, x > b.most ? x : b.most};
}

static bool neighbours_apart(const struct rows *r) {
  for (size_t i = 1; i < r->count; i++) {
    uintptr_t a = pointer_of(r, i - 1), b = pointer_of(r, i);
    if ((a > b ? a : b) - (a > b ? b : a) < r->width) return false;
  }
  return true;
}

// Describes a span that is not empty. It returns false if that already shows an overlap, or if the hull wraps round.
static bool survey(const struct weft_span *span, struct rows *r) {
  uint64_t width = (uint64_t)span->hi - (uint64_t)span->lo;
  if (span->count > MAX_ROWS || width > INTPTR_MAX) return false;
  *r = (struct rows){span->stride ? span->start : (const char *)&span->start, (ptrdiff_t)span->stride, (size_t)span->count,
                     (uintptr_t)span->lo, (uintptr_t)width, .written = span->written != 0};
  r->ascending = r->count == 1 || find_order(r);
  struct bounds b = {pointer_of(r, 0), pointer_of(r, r->count - 1)};
  if (!r->ascending) {
    if (r->written && !neighbours_apart(r)) return false;
    for (size_t i = 0; i < r->count; i++) b = widen(b, pointer_of(r, i));
    r->needs_sort = r->written;
  }
  r->start = b.least + r->offset;
  r->end = b.most + r->offset + r->width;
  return r->start <= b.most + r->offset && b.most + r->offset < r->end;
}

// Sorting

// Returns the end of the ascending run that begins at `from`.
static size_t run_end(const uintptr_t *keys, size_t from, size_t count) {
  if (from == count) return count;
  while (++from < count && keys[from - 1] <= keys[from]) {}
  return from;
}

// A natural merge sort. Returns the array with the result.
static uintptr_t *merge_sort(uintptr_t *in, uintptr_t *out, size_t count) {
  while (run_end(in, 0, count) < count) {
    for (size_t at = 0; at < count;) {
      size_t middle = run_end(in, at, count), end = run_end(in, middle, count), left = at, right = middle;
      while (left < middle && right < end) {
        uintptr_t a = in[left], b = in[right];
        out[at++] = __builtin_unpredictable(b < a) ? b : a;
        right += b < a;
        left += b >= a;
      }
      while (left < middle) out[at++] = in[left++];
      while (right < end) out[at++] = in[right++];
    }
    uintptr_t *merged = out;
    out = in;
    in = merged;
  }
  return in;
}

// Sorts in linear time, unless the keys lie in clusters, which it reports by false. It needs 2 * count buckets.
static bool bucket_sort(const uintptr_t *in, uintptr_t *out, uint32_t *buckets, size_t count, struct bounds b) {
  int shift = 64 - __builtin_clzll((b.most - b.least) / (2 * count) | 1);
  size_t used = ((b.most - b.least) >> shift) + 1;
  memset(buckets, 0, used * sizeof *buckets);
  for (size_t i = 0; i < count; i++)
    if (++buckets[(in[i] - b.least) >> shift] > SMALL_BUCKET) return false;
  for (uint32_t i = 0, total = 0; i < used; i++) buckets[i] = total += buckets[i];
  for (size_t i = count; i-- > 0;) out[--buckets[(in[i] - b.least) >> shift]] = in[i];
  for (size_t i = 1; i < count; i++) {
    uintptr_t key = out[i];
    if (out[i - 1] <= key) continue;
    size_t at = i;
    for (; at > 0 && out[at - 1] > key; at--) out[at] = out[at - 1];
    out[at] = key;
  }
  return true;
}

static uint64_t sort_space(const struct rows *r) {
  return r->needs_sort ? 2 * (uint64_t)r->count * (sizeof(uintptr_t) + sizeof(uint32_t)) : 0;
}

// Replaces the table with a sorted copy.
static void sort(struct rows *r, void *space) {
  size_t count = r->count;
  uintptr_t *in = space, *out = in + count;
  struct bounds b = {UINTPTR_MAX, 0};
  for (size_t i = 0; i < count; i++) b = widen(b, in[i] = pointer_of(r, i));
  r->table = (char *)(bucket_sort(in, out, (uint32_t *)(out + count), count, b) ? out : merge_sort(in, out, count));
  r->stride = sizeof *out;
}

// Comparing

static bool may_conflict(const struct rows *a, const struct rows *b) {
  return (a->written || b->written) && a->start < b->end && b->start < a->end;
}

static bool sorted_rows_apart(const struct rows *a, const struct rows *b) {
  for (size_t i = 0, j = 0; i < a->count; i++) {
    uintptr_t start = pointer_of(a, i) + a->offset;
    while (pointer_of(b, j) + b->offset + b->width <= start)
      if (++j == b->count) return true;
    if (pointer_of(b, j) + b->offset < start + a->width) return false;
  }
  return true;
}

// The first `written` of the rows are those that are written.
static bool sort_and_compare(struct rows *all, size_t count, size_t written, char *space) {
  for (struct rows *r = all; r < all + count; r++) {
    if (!r->needs_sort) continue;
    sort(r, space);
    space += sort_space(r);
    if (r->written && !neighbours_apart(r)) return false;
  }
  for (struct rows *a = all; a < all + written; a++)
    for (struct rows *b = a + 1; b < all + count; b++)
      if (may_conflict(a, b) && !sorted_rows_apart(a, b)) return false;
  return true;
}

static bool spans_apart(const struct weft_span *spans, size_t span_count, struct rows *all) {
  size_t count = 0, written = 0;
  for (int writes = 1; writes >= 0; writes--) {
    written = count;
    for (const struct weft_span *s = spans; s < spans + span_count; s++)
      if ((s->written != 0) == writes && s->count > 0 && s->hi > s->lo && !survey(s, &all[count++])) return false;
  }
  bool conflicts = false;
  for (struct rows *a = all; a < all + written; a++)
    for (struct rows *b = a + 1; b < all + count; b++)
      if (may_conflict(a, b)) conflicts = true, b->needs_sort = !b->ascending;
  uint64_t bytes = 0;
  for (size_t i = 0; i < count; i++) bytes += sort_space(&all[i]);
  if (!bytes) return !conflicts || sort_and_compare(all, count, written, NULL);
  char *space = weft_rt_scratch(bytes);
  bool apart = space && sort_and_compare(all, count, written, space);
  weft_rt_release(space);
  return apart;
}

int64_t weft_rt_apart(const struct weft_span *spans, int64_t count) {
  struct rows few[FEW_SPANS];
  struct rows *all = count <= FEW_SPANS ? few : weft_rt_scratch((uint64_t)count * sizeof *all);
  bool apart = all && spans_apart(spans, (size_t)count, all);
  if (all != few) weft_rt_release(all);
  return apart;
}
