#include "session.h"
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SCANS = 128 };

// What session->mirrors points to.
struct holdings {
  struct weft_mirror *mirrors; // sorted, and apart
  size_t count, capacity;
  struct weft_scan scans[MAX_SCANS];
  unsigned scan_count, evictions;
  struct weft_verdicts verdicts;
  bool any_type; // some kernel may have written more than floats
};

static struct holdings *open_holdings(struct weft_session *session) {
  if (!session->mirrors) session->mirrors = memset(weft_rt_resize_records(NULL, sizeof(struct holdings)), 0, sizeof(struct holdings));
  return session->mirrors;
}

void weft_rt_open_session(struct weft_session *session) { open_holdings(session); }

struct weft_verdicts *weft_rt_verdicts(const struct weft_session *session) {
  struct holdings *h = session->mirrors;
  return h ? &h->verdicts : NULL;
}

bool weft_rt_only_floats(const struct weft_session *session) {
  const struct holdings *h = session->mirrors;
  return !h || !h->any_type;
}

void weft_rt_expect_any_type(struct weft_session *session) {
  struct holdings *h = open_holdings(session);
  if (h->any_type) return;
  h->any_type = true;
  h->scan_count = 0;
  weft_rt_distrust_types(&h->verdicts);
}

bool weft_rt_recall_scan(const struct weft_session *session, struct weft_scan *scan) {
  const struct holdings *h = session->mirrors;
  for (unsigned i = 0; h && i < h->scan_count; i++) {
    const struct weft_scan *s = &h->scans[i];
    if (s->depth != scan->depth || s->bytes != scan->bytes || s->flags != scan->flags ||
        memcmp(s->levels, scan->levels, s->depth * sizeof *s->levels))
      continue;
    scan->result = s->result;
    return true;
  }
  return false;
}

void weft_rt_remember_scan(struct weft_session *session, const struct weft_scan *scan) {
  struct holdings *h = open_holdings(session);
  h->scans[h->scan_count < MAX_SCANS ? h->scan_count++ : h->evictions++ % MAX_SCANS] = *scan;
}

static bool has_scanned(const struct weft_scan *s, struct weft_extent e) {
  for (unsigned i = 0; i < s->depth; i++)
    if (weft_overlap(s->levels[i].reach, e)) return true;
  return false;
}

static void drop_scans(struct holdings *h, struct weft_extent e, uint8_t unless) {
  for (unsigned i = h ? h->scan_count : 0; i-- > 0;)
    if (!(h->scans[i].flags & unless) && has_scanned(&h->scans[i], e)) h->scans[i] = h->scans[--h->scan_count];
}

void weft_rt_outdate_scans(struct weft_session *session, struct weft_extent e) {
  drop_scans(session->mirrors, e, WEFT_STEADY);
  weft_rt_drop_verdicts(weft_rt_verdicts(session), e, true);
}

// The indices of the mirrors that overlap an extent, or of the place for one that would.
struct run {
  size_t first, end;
};

static struct run overlapping(const struct holdings *h, struct weft_extent e) {
  size_t lo = 0, hi = h->count;
  while (lo < hi) {
    size_t middle = lo + (hi - lo) / 2;
    if (h->mirrors[middle].extent.end > e.start) hi = middle;
    else lo = middle + 1;
  }
  while (hi < h->count && weft_overlap(h->mirrors[hi].extent, e)) hi++;
  return (struct run){lo, hi};
}

struct weft_mirrors weft_rt_mirrors_in(const struct weft_session *session, struct weft_extent e) {
  const struct holdings *h = session->mirrors;
  if (!h || !h->count || !weft_any(e)) return (struct weft_mirrors){0};
  struct run run = overlapping(h, e);
  return (struct weft_mirrors){h->mirrors + run.first, h->mirrors + run.end};
}

static struct weft_extent aligned(struct weft_extent e) {
  return (struct weft_extent){e.start & -WEFT_DEVICE_ALIGN, (e.end + WEFT_DEVICE_ALIGN - 1) & -WEFT_DEVICE_ALIGN};
}

// Adds half again on each side where e outgrows the mirrors that it replaces, as far as their
// neighbours allow. So a range that creeps is copied only a few times.
static struct weft_extent with_slack(const struct holdings *h, struct run old, struct weft_extent e) {
  struct weft_extent room = {old.first ? h->mirrors[old.first - 1].extent.end : 0,
                             old.end < h->count ? h->mirrors[old.end].extent.start : WEFT_ADDRESS_LIMIT};
  int64_t slack = weft_length(e) / 2;
  if (e.start < h->mirrors[old.first].extent.start) e.start -= slack;
  if (e.end > h->mirrors[old.end - 1].extent.end) e.end += slack;
  return weft_common(aligned(e), room);
}

static void replace(struct holdings *h, struct run old, const struct weft_mirror *m) {
  for (size_t i = old.first; i < old.end; i++) weft_rt_mirror_destroy(&h->mirrors[i]);
  if (h->count == h->capacity) {
    h->capacity = 2 * h->capacity + 8;
    h->mirrors = weft_rt_resize_records(h->mirrors, h->capacity * sizeof *m);
  }
  memmove(h->mirrors + old.first + 1, h->mirrors + old.end, (h->count - old.end) * sizeof *m);
  h->mirrors[old.first] = *m;
  h->count += old.first + 1 - old.end;
}

static bool provide_mirror(struct holdings *h, struct weft_extent e, const char *place) {
  struct run old = overlapping(h, e);
  struct weft_mirror m;
  bool made = false;
  if (old.first < old.end) {
    struct weft_extent first = h->mirrors[old.first].extent;
    if (first.start <= e.start && e.end <= first.end) return true;
    e = weft_cover(e, weft_cover(first, h->mirrors[old.end - 1].extent));
    made = weft_rt_mirror_create(&m, with_slack(h, old, e), place);
  }
  if (!made && !weft_rt_mirror_create(&m, e, place)) return false;
  for (size_t i = old.first; i < old.end; i++) {
    if (weft_rt_mirror_absorb(&m, &h->mirrors[i])) continue;
    weft_rt_mirror_destroy(&m);
    return false;
  }
  replace(h, old, &m);
  return true;
}

static bool provide_all(struct holdings *h, const struct weft_extent *extents, size_t count, const char *place) {
  for (size_t i = 0; i < count; i++)
    if (!provide_mirror(h, extents[i], place)) return false;
  return true;
}

// Writes back and frees the mirrors that overlap none of the extents, and tells whether there were any.
static bool evict_others(struct holdings *h, const struct weft_extent *extents, size_t count) {
  size_t before = h->count;
  h->count = 0;
  for (size_t i = 0; i < before; i++) {
    struct weft_mirror *m = &h->mirrors[i];
    bool used = false;
    for (size_t j = 0; j < count; j++) used |= weft_overlap(m->extent, extents[j]);
    if (used) {
      h->mirrors[h->count++] = *m;
    } else {
      weft_rt_mirror_fetch(m, m->extent);
      weft_rt_mirror_destroy(m);
    }
  }
  return h->count < before;
}

// Aligns and sorts the extents, joins those that overlap, and returns how many are left.
static size_t join(struct weft_extent *extents, size_t count) {
  for (size_t i = 0; i < count; i++) {
    struct weft_extent e = aligned(extents[i]);
    size_t j = i;
    for (; j > 0 && extents[j - 1].start > e.start; j--) extents[j] = extents[j - 1];
    extents[j] = e;
  }
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (left && weft_overlap(extents[left - 1], extents[i])) extents[left - 1] = weft_cover(extents[left - 1], extents[i]);
    else extents[left++] = extents[i];
  }
  return left;
}

bool weft_rt_provide_mirrors(struct weft_session *session, struct weft_extent *extents, size_t count, const char *place) {
  if (!count) return true;
  struct holdings *h = open_holdings(session);
  count = join(extents, count);
  // For lack of memory the idle mirrors go first, then those that would have to be copied to grow.
  return provide_all(h, extents, count, place) ||
         (evict_others(h, extents, count) && provide_all(h, extents, count, place)) ||
         (evict_others(h, NULL, 0) && provide_all(h, extents, count, place));
}

void weft_rt_bring_back(struct weft_session *session, struct weft_extent e) {
  WEFT_EACH_MIRROR(m, session, e) weft_rt_mirror_fetch(m, e);
}

void weft_rt_forget(struct weft_session *session, struct weft_extent e) {
  WEFT_EACH_MIRROR(m, session, e) weft_rt_mirror_forget(m, e);
  drop_scans(session->mirrors, e, 0);
  weft_rt_drop_verdicts(weft_rt_verdicts(session), e, false);
}

void weft_rt_end_session(struct weft_session *session) {
  struct holdings *h = session->mirrors;
  if (!h) return;
  evict_others(h, NULL, 0);
  weft_rt_free_verdicts(&h->verdicts);
  free(h->mirrors);
  free(h);
  session->mirrors = NULL;
}
