// Reducers. Code that runs in serial order shares one set of views. Where the order is broken, the
// later strand starts with an empty set, and gets a view of a reducer only when it first uses it. A
// set is a hash table with linear probing, keyed by the reducer's address.
//
// A set is made on one core and merged on another, so a small one lies in one block with its table and
// its first views. Each thread has a block to reuse, as to free another's memory misses the cache too.
#include "views.h"
#include "../system/aligned.h"
#include "../system/spin.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8, MAX_ALIGN = 4096, LINE = 64, ROOM = 3 * LINE, SPARES = 64 };

struct entry {
  void *reducer, *view; // both null in a free entry
  weft_reduce *reduce;
  struct weft_views *home; // the set in whose room the view lies, or null
};

struct weft_views {
  struct entry *entries;
  size_t mask, count;
  struct weft_views *next; // in a list
  uint64_t position;

  unsigned used;    // of the room
  unsigned tenants; // the views in the room, which may have gone to another set, and this set until it is merged
  bool is_spare;
  atomic_bool taken; // of a spare
  struct entry first_entries[FIRST_CAPACITY];
  alignas(LINE) char room[ROOM];
};

static struct weft_views spares[SPARES];

struct weft_views weft_rt_no_views = {.entries = (struct entry[1]){{0}}};
_Thread_local struct weft_views *weft_rt_views;

static void *allocate(size_t size, size_t align) {
  void *memory = weft_aligned_alloc(size, align);
  if (!memory) {
    dprintf(2, "weft: error: out of memory for the view of a reducer\n");
    abort();
  }
  return memory;
}

// Returns the reducer's entry, or the free one where it belongs.
static struct entry *find(const struct weft_views *views, const void *reducer) {
  size_t at = (uint64_t)(uintptr_t)reducer * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  for (;; at++) {
    struct entry *entry = &views->entries[at & views->mask];
    if (entry->reducer == reducer || !entry->reducer) return entry;
  }
}

static void prefetch(const struct weft_views *views) {
  for (size_t at = 0; at < sizeof *views; at += LINE) weft_prefetch_to_write((const char *)views + at);
}

static struct weft_views *new_set(void) {
  static atomic_uint threads;
  static _Thread_local struct weft_views *own;
  if (!own) own = &spares[threads++ % SPARES];
  bool is_spare = !atomic_load_explicit(&own->taken, memory_order_relaxed) && weft_try_lock(&own->taken);
  struct weft_views *views = is_spare ? own : allocate(sizeof *views, LINE);
  prefetch(views);
  views->is_spare = is_spare;
  views->entries = memset(views->first_entries, 0, sizeof views->first_entries);
  views->mask = FIRST_CAPACITY - 1;
  views->count = views->used = 0;
  views->tenants = 1;
  return views;
}

static void move_out(struct weft_views *home) {
  if (--home->tenants) return;
  if (home->is_spare)
    weft_unlock(&home->taken);
  else
    weft_aligned_free(home);
}

static void free_table(const struct weft_views *views, struct entry *entries) {
  if (entries != views->first_entries) weft_aligned_free(entries);
}

static void resize(struct weft_views *views, size_t capacity) {
  struct entry *old = views->entries;
  size_t old_mask = views->mask;
  views->entries = allocate(capacity * sizeof *views->entries, sizeof(void *));
  views->mask = capacity - 1;
  for (size_t i = 0; i < capacity; i++) views->entries[i] = (struct entry){0};
  for (size_t i = 0; i <= old_mask; i++)
    if (old[i].reducer) *find(views, old[i].reducer) = old[i];
  free_table(views, old);
}

static struct weft_views *insert(struct weft_views *views, struct entry entry) {
  if (views == &weft_rt_no_views) views = new_set();
  if (2 * views->count > views->mask) resize(views, 2 * (views->mask + 1));
  struct entry *place = find(views, entry.reducer);
  views->count += !place->reducer;
  *place = entry;
  return views;
}

static void erase(struct weft_views *views, struct entry *entry) {
  *entry = (struct entry){0};
  views->count--;
  // Those that follow may have been pushed past their place by this one.
  for (size_t at = (size_t)(entry - views->entries) + 1; views->entries[at &= views->mask].reducer; at++) {
    struct entry moved = views->entries[at];
    views->entries[at] = (struct entry){0};
    *find(views, moved.reducer) = moved;
  }
}

// A type's alignment divides both its size and the address of any object of it.
static size_t alignment(const void *reducer, size_t size) {
  size_t bits = (uintptr_t)reducer | size | MAX_ALIGN, align = bits & -bits;
  return align > sizeof(void *) ? align : sizeof(void *);
}

__attribute__((noinline)) static void *new_view(void *reducer, size_t size, weft_identity *identity,
                                                weft_reduce *reduce) {
  if (weft_rt_views == &weft_rt_no_views) weft_rt_views = new_set();
  struct weft_views *home = weft_rt_views;
  size_t align = alignment(reducer, size), at = (home->used + align - 1) & -align;
  if (!size) size = 1;
  bool fits = align <= LINE && size <= ROOM - at;
  if (fits) {
    home->used = (unsigned)(at + size);
    home->tenants++;
  }
  void *view = fits ? home->room + at : allocate(size, align);
  identity(view);
  weft_rt_views = insert(weft_rt_views, (struct entry){reducer, view, reduce, fits ? home : NULL});
  return view;
}

void *weft_rt_reducer_view(void *reducer, uint64_t size, weft_identity *identity, weft_reduce *reduce) {
  if (!weft_rt_views) return reducer;
  void *view = find(weft_rt_views, reducer)->view;
  return view ? view : new_view(reducer, (size_t)size, identity, reduce);
}

void weft_rt_reducer_begin(void *reducer) {
  if (weft_rt_views) weft_rt_views = insert(weft_rt_views, (struct entry){reducer, reducer, NULL, NULL});
}

bool weft_rt_views_forget(void *reducer) {
  if (!weft_rt_views) return true;
  struct entry *entry = find(weft_rt_views, reducer);
  if (entry->view != reducer) return false;
  erase(weft_rt_views, entry);
  return true;
}

struct weft_views *weft_rt_views_merge(struct weft_views *left, struct weft_views *right) {
  if (right == &weft_rt_no_views) return left;
  if (left == &weft_rt_no_views) return right;
  for (size_t i = 0; i <= right->mask; i++) {
    struct entry entry = right->entries[i];
    if (!entry.reducer) continue;
    void *into = left ? find(left, entry.reducer)->view : entry.reducer;
    if (into && entry.view != entry.reducer) {
      entry.reduce(into, entry.view);
      if (entry.home)
        move_out(entry.home);
      else
        weft_aligned_free(entry.view);
    } else if (left) {
      left = insert(left, entry);
    }
  }
  free_table(right, right->entries);
  move_out(right);
  return left;
}

// The latest comes first, since sets tend to arrive in order.
void weft_rt_views_file(struct weft_views **list, struct weft_views *views, uint64_t position) {
  while (*list && (*list)->position > position) list = &(*list)->next;
  views->position = position;
  views->next = *list;
  *list = views;
}

struct weft_views *weft_rt_views_merge_list(struct weft_views *left, struct weft_views *list) {
  // From the left: a reduce that appends would otherwise copy the same data again and again.
  struct weft_views *first = NULL;
  while (list) {
    struct weft_views *views = list;
    prefetch(views);
    list = views->next;
    views->next = first;
    first = views;
  }
  while (first) {
    struct weft_views *views = first;
    first = views->next;
    left = weft_rt_views_merge(left, views);
  }
  return left;
}
