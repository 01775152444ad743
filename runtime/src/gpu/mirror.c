#include "mirror.h"
#include "driver.h"
#include "pages.h"
#include "transfer.h"
#include "../system/stats.h"

#include <stdlib.h>

enum {
  BRIDGE_BYTES = 4096, // sending so much again is cheaper than starting another copy
  EXACT_FETCHES = 8,   // after so many the host seems to be walking the array, and each takes twice as much
};

static CUdeviceptr on_device(const struct weft_mirror *m, int64_t address) {
  return (CUdeviceptr)(address + weft_mirror_offset(m));
}

static CUdeviceptr in_twin(const struct weft_mirror *m, int64_t address) {
  return m->twin.address + (CUdeviceptr)(address - m->extent.start);
}

static size_t size_of(struct weft_extent e) { return (size_t)weft_length(e); }

static void count_bytes(_Atomic uint64_t *counter, struct weft_extent e) {
  atomic_fetch_add_explicit(counter, size_of(e), memory_order_relaxed);
}

static bool make_twin(struct weft_mirror *m) {
  struct weft_block block;
  if (!m->twin.address && weft_rt_pool_take(&block, size_of(m->extent), m->place)) m->twin = block;
  return m->twin.address;
}

bool weft_rt_mirror_create(struct weft_mirror *m, struct weft_extent extent, const char *place) {
  *m = (struct weft_mirror){.extent = extent, .place = place};
  return weft_rt_pool_take(&m->block, size_of(extent), place);
}

void weft_rt_mirror_destroy(struct weft_mirror *m) {
  weft_rt_pool_give(m->block, m->place);
  if (m->twin.address) weft_rt_pool_give(m->twin, m->place);
  free(m->valid.at);
  free(m->dirty.at);
  free(m->twinned.at);
}

bool weft_rt_mirror_absorb(struct weft_mirror *m, const struct weft_mirror *old) {
  if (!old->valid.count) return true;
  struct weft_extent used = weft_cover(old->valid.at[0], old->valid.at[old->valid.count - 1]);
  if (!WEFT_TRY(m->place, cuMemcpyDtoD, on_device(m, used.start), on_device(old, used.start), size_of(used))) return false;
  if (old->twinned.count &&
      !(make_twin(m) && WEFT_TRY(m->place, cuMemcpyDtoD, in_twin(m, used.start), in_twin(old, used.start), size_of(used))))
    return false;
  WEFT_EACH_INSIDE(part, &old->valid, used) weft_rt_extents_add(&m->valid, part);
  WEFT_EACH_INSIDE(part, &old->dirty, used) weft_rt_extents_add(&m->dirty, part);
  WEFT_EACH_INSIDE(part, &old->twinned, used) weft_rt_extents_add(&m->twinned, part);
  return true;
}

// e holds nothing dirty.
static bool upload(struct weft_mirror *m, struct weft_extent e, int64_t *holes) {
  for (struct weft_extent part; weft_any(part = weft_rt_first_readable(e, holes)); e.start = part.end) {
    weft_rt_mirror_forget(m, part);
    if (!weft_rt_send(on_device(m, part.start), part, m->place)) return false;
    count_bytes(&weft_rt_stats.h2d_bytes, part);
    weft_rt_extents_add(&m->valid, part);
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

bool weft_rt_mirror_fill(struct weft_mirror *m, struct weft_extent e) {
  int64_t holes = 0;
  WEFT_EACH_OUTSIDE(clean, &m->dirty, e)
    WEFT_EACH_PART(gap, first_bridged_gap, &m->valid, clean)
      if (!upload(m, gap, &holes)) return false;
  return true;
}

bool weft_rt_mirror_twin(struct weft_mirror *m, struct weft_extent e) {
  WEFT_EACH_OUTSIDE(clean, &m->dirty, e) {
    WEFT_EACH_INSIDE(valid, &m->valid, clean) {
      WEFT_EACH_OUTSIDE(part, &m->twinned, valid) {
        if (!make_twin(m) || !WEFT_TRY(m->place, cuMemcpyDtoD, in_twin(m, part.start), on_device(m, part.start), size_of(part)))
          return false;
        weft_rt_extents_add(&m->twinned, part);
      }
    }
  }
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

static void download(const struct weft_mirror *m, struct weft_extent e, CUdeviceptr twin) {
  weft_rt_receive(e, on_device(m, e.start), twin, m->place);
  count_bytes(&weft_rt_stats.d2h_bytes, e);
}

void weft_rt_mirror_fetch(struct weft_mirror *m, struct weft_extent e) {
  e = weft_common(e, m->extent);
  if (!weft_any(weft_rt_first_inside(&m->dirty, e))) return;
  if (++m->fetches > EXACT_FETCHES) {
    int64_t margin = (int64_t)BRIDGE_BYTES << weft_min(m->fetches - EXACT_FETCHES, 32);
    e = (struct weft_extent){e.start - margin, e.end + margin};
  }
  WEFT_EACH_INSIDE(dirty, &m->dirty, e) {
    WEFT_EACH_INSIDE(part, &m->twinned, dirty) download(m, part, in_twin(m, part.start));
    WEFT_EACH_OUTSIDE(part, &m->twinned, dirty) download(m, part, 0);
    weft_rt_extents_remove(&m->twinned, dirty);
  }
  weft_rt_extents_remove(&m->dirty, e);
}

void weft_rt_mirror_forget(struct weft_mirror *m, struct weft_extent e) {
  weft_rt_extents_remove(&m->valid, e);
  weft_rt_extents_remove(&m->dirty, e);
  weft_rt_extents_remove(&m->twinned, e);
}
