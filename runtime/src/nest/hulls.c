// The test of what an inspector has found: that the iterations of a loop, or its arrays, keep apart.

#include <stdbool.h>
#include <stddef.h>

#include "../abi.h"

// A written hull, and the row that it is from.
struct claim {
  int64_t lo, hi, row;
};

static bool is_empty(struct weft_hull h) { return h.hi <= h.lo; }

static bool arrays_apart(struct weft_hull *table, int64_t rows, int64_t arrays, uint64_t written) {
  for (int64_t i = arrays; i < rows * arrays; i++) {
    struct weft_hull *whole = &table[i % arrays];
    if (table[i].lo < whole->lo) whole->lo = table[i].lo;
    if (table[i].hi > whole->hi) whole->hi = table[i].hi;
  }
  for (int64_t i = 0; i < arrays; i++)
    for (int64_t j = 0; j < arrays; j++)
      if (i != j && written >> i & 1 && table[i].lo < table[j].hi && table[j].lo < table[i].hi) return false;
  return true;
}

// A merge sort, since qsort may allocate. Runs that are in order already cost one comparison.
static void sort(struct claim *claims, struct claim *spare, size_t count) {
  if (count < 2) return;
  size_t half = count / 2;
  sort(claims, spare, half);
  sort(claims + half, spare, count - half);
  if (claims[half - 1].lo <= claims[half].lo) return;
  for (size_t i = 0; i < half; i++) spare[i] = claims[i];
  for (size_t i = 0, j = half, out = 0; i < half; out++)
    claims[out] = j == count || spare[i].lo <= claims[j].lo ? spare[i++] : claims[j++];
}

// Joins the sorted claims of one row that meet. It fails if those of two rows do.
static bool join(struct claim *claims, size_t *count) {
  size_t kept = 0;
  for (size_t i = 0; i < *count; i++) {
    if (kept == 0 || claims[kept - 1].hi <= claims[i].lo)
      claims[kept++] = claims[i];
    else if (claims[kept - 1].row != claims[i].row)
      return false;
    else if (claims[kept - 1].hi < claims[i].hi)
      claims[kept - 1].hi = claims[i].hi;
  }
  *count = kept;
  return true;
}

static bool meets_other_row(const struct claim *claims, size_t count, struct weft_hull read, int64_t row) {
  if (count == 0 || read.hi <= claims[0].lo || read.lo >= claims[count - 1].hi) return false;
  size_t first = 0;
  for (size_t end = count; first < end;) {
    size_t middle = first + (end - first) / 2;
    if (claims[middle].hi <= read.lo)
      first = middle + 1;
    else
      end = middle;
  }
  for (; first < count && claims[first].lo < read.hi; first++)
    if (claims[first].row != row) return true;
  return false;
}

static bool rows_apart(const struct weft_hull *table, int64_t rows, int64_t arrays, uint64_t written, struct claim *claims, size_t room) {
  size_t count = 0;
  for (int64_t a = 0; a < arrays; a++)
    for (int64_t row = 0; written >> a & 1 && row < rows; row++) {
      struct weft_hull h = table[row * arrays + a];
      if (!is_empty(h)) claims[count++] = (struct claim){h.lo, h.hi, row};
    }
  sort(claims, claims + room, count);
  if (!join(claims, &count)) return false;
  for (int64_t row = 0; row < rows; row++)
    for (int64_t a = 0; a < arrays; a++) {
      struct weft_hull h = table[row * arrays + a];
      if (!(written >> a & 1) && !is_empty(h) && meets_other_row(claims, count, h, row)) return false;
    }
  return true;
}

int64_t weft_rt_hulls_apart(struct weft_hull *table, int64_t rows, int64_t arrays, uint64_t written, int64_t each) {
  if (!each) return arrays_apart(table, rows, arrays, written);
  size_t room = (size_t)rows * (size_t)__builtin_popcountll(written);
  struct claim *claims = weft_rt_scratch((int64_t)((room + room / 2 + 1) * sizeof *claims));
  if (!claims) return false;
  bool apart = rows_apart(table, rows, arrays, written, claims, room);
  weft_rt_release(claims);
  return apart;
}
