#include "mirror.h"
#include "driver.h"
#include "merge.h"
#include "pages.h"
#include "../system/stats.h"

#include <stdlib.h>
#include <string.h>

enum {
  STAGE_BYTES = 2 << 20, // copies go in pieces that stay in the cache
  BRIDGE_BYTES = 4096,   // sending so much again is cheaper than starting another copy
  EXACT_FETCHES = 8,     // after so many the host seems to be walking the array, and each takes twice as much
};

static CUdeviceptr on_device(const struct weft_mirror *m, int64_t address) {
  return (CUdeviceptr)(address + weft_mirror_offset(m));
}

static char *in_twin(const struct weft_mirror *m, int64_t address) { return m->twin + (address - m->extent.start); }
static size_t size_of(struct weft_extent e) { return (size_t)weft_length(e); }

static void count_bytes(_Atomic uint64_t *counter, struct weft_extent e) {
  atomic_fetch_add_explicit(counter, size_of(e), memory_order_relaxed);
}

// The stage comes with the twin, after its end, so that fetching needs no more memory.
static bool make_twin(struct weft_mirror *m) {
  if (!m->twin) m->twin = malloc(size_of(m->extent) + (size_t)weft_min(weft_length(m->extent), STAGE_BYTES));
  return m->twin;
}

bool weft_rt_mirror_create(struct weft_mirror *m, struct weft_extent extent, const char *place) {
  *m = (struct weft_mirror){.extent = extent, .place = place};
  return weft_rt_pool_take(&m->block, size_of(extent), place);
}

void weft_rt_mirror_destroy(struct weft_mirror *m) {
  weft_rt_pool_give(m->block, m->place);
  free(m->valid.at);
  free(m->dirty.at);
  free(m->twinned.at);
  free(m->twin);
}

bool weft_rt_mirror_absorb(struct weft_mirror *m, const struct weft_mirror *old) {
  if (!old->valid.count) return true;
  if (old->twinned.count && !make_twin(m)) return false;
  struct weft_extent used = weft_cover(old->valid.at[0], old->valid.at[old->valid.count - 1]);
  if (!WEFT_TRY(m->place, cuMemcpyDtoD, on_device(m, used.start), on_device(old, used.start), size_of(used))) return false;
  WEFT_EACH_INSIDE(part, &old->valid, used) weft_rt_extents_add(&m->valid, part);
  WEFT_EACH_INSIDE(part, &old->dirty, used) weft_rt_extents_add(&m->dirty, part);
  WEFT_EACH_INSIDE(part, &old->twinned, used) {
    memcpy(in_twin(m, part.start), in_twin(old, part.start), size_of(part));
    weft_rt_extents_add(&m->twinned, part);
  }
  return true;
}

// The driver is never given the program's memory to read, as it would fault where that is unmapped.
static bool send(struct weft_mirror *m, struct weft_extent e, bool twinned) {
  char *stage = twinned ? NULL : malloc((size_t)weft_min(weft_length(e), STAGE_BYTES));
  bool sent = twinned || stage;
  for (int64_t at = e.start; sent && at < e.end; at += STAGE_BYTES) {
    struct weft_extent piece = {at, weft_min(e.end, at + STAGE_BYTES)};
    char *copy = twinned ? in_twin(m, at) : stage;
    weft_rt_read(copy, piece);
    sent = WEFT_TRY(m->place, cuMemcpyHtoD, on_device(m, at), copy, size_of(piece));
  }
  free(stage);
  return sent;
}

// e holds nothing dirty.
static bool upload(struct weft_mirror *m, struct weft_extent e, bool twinned, int64_t *holes) {
  twinned |= weft_any(weft_rt_first_inside(&m->twinned, e));
  if (twinned && !make_twin(m)) return false;
  for (struct weft_extent part; weft_any(part = weft_rt_first_readable(e, holes)); e.start = part.end) {
    if (!send(m, part, twinned)) {
      weft_rt_mirror_forget(m, part);
      return false;
    }
    count_bytes(&weft_rt_stats.h2d_bytes, part);
    weft_rt_extents_add(&m->valid, part);
    if (twinned) weft_rt_extents_add(&m->twinned, part);
  }
  return *holes <= WEFT_MAX_HOLES;
}

// The first stretch of e outside a set, with those that follow it closely.
static struct weft_extent first_bridged_gap(const struct weft_extents *set, struct weft_extent e) {
  struct weft_extent gap = {0};
  WEFT_EACH_OUTSIDE(next, set, e) {
    if (weft_any(gap) && next.start - gap.end > BRIDGE_BYTES) break;
    gap = weft_cover(gap, next);
  }
  return gap;
}

bool weft_rt_mirror_fill(struct weft_mirror *m, struct weft_extent e, bool twinned) {
  int64_t holes = 0;
  WEFT_EACH_OUTSIDE(clean, &m->dirty, e)
    WEFT_EACH_PART(gap, first_bridged_gap, twinned ? &m->twinned : &m->valid, clean)
      if (!upload(m, gap, twinned, &holes)) return false;
  return true;
}

void weft_rt_mirror_written(struct weft_mirror *m, struct weft_extent e, bool dense) {
  if (!weft_any(e)) return;
  m->fetches = 0;
  if (dense) {
    weft_rt_extents_add(&m->valid, e);
    weft_rt_extents_add(&m->dirty, e);
    weft_rt_extents_remove(&m->twinned, e);
  } else {
    WEFT_EACH_INSIDE(part, &m->twinned, e) weft_rt_extents_add(&m->dirty, part);
  }
}

static void download(const struct weft_mirror *m, char *to, struct weft_extent e) {
  WEFT_MUST(m->place, cuMemcpyDtoH, to, on_device(m, e.start), size_of(e));
  count_bytes(&weft_rt_stats.d2h_bytes, e);
}

static void download_changes(const struct weft_mirror *m, struct weft_extent e) {
  char *stage = in_twin(m, m->extent.end);
  for (int64_t at = e.start; at < e.end; at += STAGE_BYTES) {
    struct weft_extent piece = {at, weft_min(e.end, at + STAGE_BYTES)};
    download(m, stage, piece);
    weft_merge(weft_pointer(at), stage, in_twin(m, at), size_of(piece));
    memcpy(in_twin(m, at), stage, size_of(piece));
  }
}

void weft_rt_mirror_fetch(struct weft_mirror *m, struct weft_extent e) {
  e = weft_common(e, m->extent);
  if (!weft_any(weft_rt_first_inside(&m->dirty, e))) return;
  if (++m->fetches > EXACT_FETCHES) {
    int64_t margin = (int64_t)BRIDGE_BYTES << weft_min(m->fetches - EXACT_FETCHES, 32);
    e = (struct weft_extent){e.start - margin, e.end + margin};
  }
  WEFT_EACH_INSIDE(dirty, &m->dirty, e) {
    WEFT_EACH_INSIDE(part, &m->twinned, dirty) download_changes(m, part);
    WEFT_EACH_OUTSIDE(part, &m->twinned, dirty) download(m, weft_pointer(part.start), part);
  }
  weft_rt_extents_remove(&m->dirty, e);
}

void weft_rt_mirror_forget(struct weft_mirror *m, struct weft_extent e) {
  weft_rt_extents_remove(&m->valid, e);
  weft_rt_extents_remove(&m->dirty, e);
  weft_rt_extents_remove(&m->twinned, e);
}
