// The check of an access against the history of its bytes. Each access that races with any earlier one is reported.
//
// Under locks one write and one read are not enough, so a cell keeps one access for each set of locks that matters, as
// in ALL-SETS (Cheng, Feng, Leiserson, Randall and Stark, 1998). Being atomic counts as holding one more lock.
#include "locks.h"
#include "objects.h"
#include "report.h"
#include "shadow.h"

#include <string.h>

struct access {
  weft_context point;
  uint32_t kind, locks;
};

static weft_stamp stamp_of(weft_context point) { return weft_rt_race_order.now + point; }

// Reports whether whatever races with `weak` would race with `strong` too, if it were in the same strand.
static bool covers(struct weft_entry strong, struct weft_entry weak) {
  return !(weak.kind & ~strong.kind & WEFT_RACE_WRITE) && !(strong.kind & ~weak.kind & WEFT_RACE_ATOMIC) &&
         weft_rt_race_has_all(weak.locks, strong.locks);
}

static bool conflict(struct weft_entry x, struct weft_entry y, const struct weft_interval *between) {
  if (!((x.kind | y.kind) & WEFT_RACE_WRITE) || x.kind & y.kind & WEFT_RACE_ATOMIC) return false;
  return !weft_rt_race_excludes(x.locks, y.locks, between->locks);
}

static void make_list(struct weft_cell *cell) {
  uint32_t first = cell->read ? weft_rt_race_add_entry((struct weft_entry){.stamp = cell->read}) : 0;
  if (cell->write) first = weft_rt_race_add_entry((struct weft_entry){.stamp = cell->write, .kind = WEFT_RACE_WRITE, .next = first});
  *cell = (struct weft_cell){WEFT_LISTED, first};
}

// A value that is read under each of a million locks must not keep them all. A later access races with none of
// MOST_ENTRIES sets only if it holds a lock of each.
static void check_list(struct weft_cell *cell, uintptr_t address, struct access a) {
  enum { MOST_ENTRIES = 16 };
  if (cell->write != WEFT_LISTED) make_list(cell);
  struct weft_entry new = {stamp_of(a.point), a.locks, a.kind, 0};
  uint32_t first = (uint32_t)cell->read, alike = 0;
  bool needed = true;
  for (uint32_t *link = &first; *link;) {
    struct weft_entry old = weft_rt_race_entries.at[*link];
    const struct weft_interval *between = weft_rt_race_interval(old.stamp);
    if (between && conflict(old, new, between)) weft_rt_race_report(address, old.stamp, old.kind, a.point, a.kind);
    bool crowded = old.kind == new.kind && ++alike >= MOST_ENTRIES;
    if (crowded || (!between && covers(new, old))) {
      *link = weft_rt_race_remove_entry(*link);
      continue;
    }
    // A lock that this task has inherited keeps it apart from the old access, but not from its own siblings.
    if (between && covers(old, new) && !weft_rt_race_excludes(old.locks, weft_rt_race_order.inherited, between->locks)) needed = false;
    link = &weft_rt_race_entries.at[*link].next;
  }
  new.next = first;
  cell->read = needed ? weft_rt_race_add_entry(new) : first;
}

static inline void check_cell(struct weft_cell *cell, uintptr_t address, struct access a) {
  if (a.locks || a.kind & WEFT_RACE_ATOMIC || cell->write == WEFT_LISTED) {
    check_list(cell, address, a);
    return;
  }
  bool beside_write = weft_is_parallel(cell->write), beside_read = weft_is_parallel(cell->read);
  if (beside_write) weft_rt_race_report(address, cell->write, WEFT_RACE_WRITE, a.point, a.kind);
  if (a.kind & WEFT_RACE_WRITE) {
    if (beside_read) weft_rt_race_report(address, cell->read, 0, a.point, a.kind);
    if (!beside_write) cell->write = stamp_of(a.point);
  } else if (!beside_read) {
    cell->read = stamp_of(a.point);
  }
}

static void check_bytes(uintptr_t address, uint64_t size, struct access a) {
  struct weft_cell *bytes = weft_rt_race_split(address);
  for (uint64_t i = 0; i < size; i++) check_cell(&bytes[address % WEFT_WORD + i], address + i, a);
  // A word whose bytes are alike again is whole again.
  if (size == WEFT_WORD && weft_is_plain(bytes[0]) && !memcmp(bytes, bytes + 1, (WEFT_WORD - 1) * sizeof *bytes))
    *weft_rt_race_word(address) = bytes[0];
}

// Neighbouring words mostly have the same history, and so the same fate. `known` has the last.
struct transition {
  struct weft_cell from, to;
  bool changes;
};

static const struct transition no_transition = {.from = {WEFT_SPLIT, 1}};

__attribute__((noinline)) static void check_word(struct weft_cell *cell, uintptr_t address, struct access a, struct transition *known) {
  struct weft_cell before = *cell;
  if (before.write == WEFT_SPLIT) {
    check_bytes(address, WEFT_WORD, a);
    return;
  }
  check_cell(cell, address, a);
  if (weft_is_plain(*cell)) *known = (struct transition){before, *cell, before.write != cell->write || before.read != cell->read};
}

static inline void check_words(struct weft_cell *cells, uintptr_t address, uint64_t count, struct access a, struct transition *known) {
  for (uint64_t i = 0; i < count; i++) {
    if ((cells[i].write ^ known->from.write) | (cells[i].read ^ known->from.read))
      check_word(&cells[i], address + i * WEFT_WORD, a, known);
    else if (known->changes)
      cells[i] = known->to;
  }
}

static void check_range(uintptr_t address, uint64_t size, struct access a, struct transition *known) {
  for (uint64_t part; size > 0; address += part, size -= part) {
    if ((part = weft_first_part(address, size)) < WEFT_WORD)
      check_bytes(address, part, a);
    else
      check_words(weft_rt_race_word(address), address, part / WEFT_WORD, a, known);
  }
}

// Reports whether an access is to be checked, and if so describes it.
static bool describe(struct access *a, weft_context context, struct weft_race_site *site, uint64_t kind) {
  if (weft_rt_race_strand.mode == WEFT_IGNORE) return false;
  *a = (struct access){weft_point(context, site), (uint32_t)kind, weft_rt_race_order.locks};
  return a->point != WEFT_RACE_UNCHECKED;
}

__attribute__((noinline)) void weft_rt_race_access(weft_context context, struct weft_race_site *site, const void *address, uint64_t size,
                                                   uint64_t kind) {
  struct access a;
  struct transition known = no_transition;
  if (!address || !describe(&a, context, site, kind)) return;
  check_range((uintptr_t)address, size, a, &known);
  if (kind == (WEFT_RACE_ATOMIC | WEFT_RACE_WRITE)) weft_rt_race_atomic_write(address);
}

// Does the check of one or two aligned words with one history and no race, or reports false and changes nothing.
static inline bool check_quickly(weft_context context, struct weft_race_site *site, uintptr_t address, uint64_t size, bool writes) {
  weft_context point;
  if (address % size || !weft_cached_point(context, site, &point) || point == WEFT_RACE_UNCHECKED) return false;
  struct weft_cell *cells = weft_mapped_word(address), *last;
  if (!cells) return false;
  struct weft_cell cell = *cells;
  last = cells + size / WEFT_WORD - 1;
  if ((cell.write ^ last->write) | (cell.read ^ last->read) || !weft_is_plain(cell)) return false;
  if (weft_quick_verdict(cell.write) != WEFT_SERIAL) return false;
  enum weft_verdict reader = weft_quick_verdict(cell.read);
  if (reader != WEFT_SERIAL) return reader == WEFT_PARALLEL && !writes;
  if (writes)
    cells->write = last->write = stamp_of(point);
  else
    cells->read = last->read = stamp_of(point);
  return true;
}

#define DEFINE_CHECK(name, size, kind)                                                                     \
  void name(weft_context context, struct weft_race_site *site, const void *address) {                      \
    enum weft_mode mode = weft_rt_race_strand.mode;                                                        \
    if (mode == WEFT_CHECK ? !check_quickly(context, site, (uintptr_t)address, size, kind) : mode != WEFT_IGNORE) \
      weft_rt_race_access(context, site, address, size, kind);                                             \
  }

DEFINE_CHECK(weft_rt_race_read4, 4, 0)
DEFINE_CHECK(weft_rt_race_read8, 8, 0)
DEFINE_CHECK(weft_rt_race_write4, 4, WEFT_RACE_WRITE)
DEFINE_CHECK(weft_rt_race_write8, 8, WEFT_RACE_WRITE)

struct dimension {
  uint64_t stride, count;
};

// Turns a dimension upwards.
static struct dimension ascending(uintptr_t *address, int64_t stride, int64_t count) {
  if (stride >= 0) return (struct dimension){(uint64_t)stride, (uint64_t)count};
  *address += (uintptr_t)stride * (uintptr_t)(count - 1);
  return (struct dimension){-(uint64_t)stride, (uint64_t)count};
}

// A dimension that leaves no gaps just makes the access longer.
static void absorb(struct dimension *d, uint64_t *size) {
  if (d->stride > *size) return;
  *size += d->stride * (d->count - 1);
  d->count = 1;
}

void weft_rt_race_strided(weft_context context, struct weft_race_site *site, const void *address, uint64_t size, uint64_t kind,
                          int64_t stride1, int64_t count1, int64_t stride2, int64_t count2) {
  struct access a;
  if (count1 <= 0 || count2 <= 0 || !describe(&a, context, site, kind)) return;
  uintptr_t start = (uintptr_t)address;
  struct dimension x = ascending(&start, stride1, count1), y = ascending(&start, stride2, count2);
  struct dimension inner = x.stride < y.stride ? x : y, outer = x.stride < y.stride ? y : x;
  absorb(&inner, &size);
  absorb(&outer, &size);
  if (inner.count == 1) inner = outer, outer.count = 1;
  struct transition known = no_transition;
  uint64_t reach = (outer.count - 1) * outer.stride + (inner.count - 1) * inner.stride + size;
  bool regular = (start | size | inner.stride | outer.stride) % WEFT_WORD == 0 && weft_first_part(start, reach) == reach;
  struct weft_cell *cells = regular ? weft_rt_race_word(start) : NULL;
  for (uint64_t i = 0; i < outer.count; i++) {
    for (uint64_t j = 0, offset = i * outer.stride; j < inner.count; j++, offset += inner.stride) {
      if (regular)
        check_words(cells + offset / WEFT_WORD, start + offset, size / WEFT_WORD, a, &known);
      else
        check_range(start + offset, size, a, &known);
    }
  }
}

// Past its start, the words of a large block that have no history are left so. Their cells would be four times its size.
void weft_rt_race_freeing(weft_context context, struct weft_race_site *site, const void *start) {
  enum { STAMPED = 1 << 16 };
  uint64_t size = weft_rt_race_retire(start), head = size < STAMPED ? size : STAMPED;
  struct access a;
  if (!describe(&a, context, site, WEFT_RACE_WRITE)) return;
  struct transition known = no_transition;
  check_range((uintptr_t)start, head, a, &known);
  for (uint64_t at = head; at < size; at += WEFT_WORD) {
    const struct weft_cell *cell = weft_mapped_word((uintptr_t)start + at);
    if (cell && cell->write | cell->read) check_range((uintptr_t)start + at, size - at < WEFT_WORD ? size - at : WEFT_WORD, a, &known);
  }
}

uint64_t weft_rt_race_string_size(const char *text, uint64_t limit) {
  if (weft_rt_race_strand.mode == WEFT_IGNORE || !text) return 0;
  uint64_t length = limit > PTRDIFF_MAX ? strlen(text) : strnlen(text, limit);
  return length + (length < limit);
}

uint64_t weft_rt_race_compared_size(const char *left, const char *right, uint64_t limit) {
  if (weft_rt_race_strand.mode == WEFT_IGNORE) return 0;
  uint64_t same = 0;
  while (same < limit && left[same] && left[same] == right[same]) same++;
  return same + (same < limit);
}
