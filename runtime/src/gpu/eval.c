#include "eval.h"
#include "pages.h"
#include "session.h"
#include "managed_heap.h"

#include <string.h>

enum { FEW_ELEMENTS = 32, FAR_STRIDE = 1 << 16, SCAN_BYTES = 8192 };
static const int64_t MAX_SCAN_BYTES = INT64_C(1) << 35;

// Inlined, it gives a loop for each size, which the compiler can vectorise.
__attribute__((always_inline)) static inline struct weft_range
widen(struct weft_range r, const char *at, int64_t count, int64_t stride, size_t bytes, bool skip_null) {
  for (int64_t i = 0; i < count; i++) {
    union { int8_t i8; int16_t i16; int32_t i32; int64_t i64; } raw;
    memcpy(&raw, at + i * stride, bytes);
    int64_t value = bytes == 1 ? raw.i8 : bytes == 2 ? raw.i16 : bytes == 4 ? raw.i32 : raw.i64;
    if (!skip_null || value) r = (struct weft_range){weft_min(r.lo, value), weft_max(r.hi, value)};
  }
  return r;
}

static struct weft_range widen_by(struct weft_range r, const struct weft_scan *s, const char *at, int64_t count) {
  switch (s->bytes) {
  case 1: return widen(r, at, count, s->stride, 1, false);
  case 2: return widen(r, at, count, s->stride, 2, false);
  case 4: return widen(r, at, count, s->stride, 4, false);
  default: return widen(r, at, count, s->stride, 8, s->flags & WEFT_POINTERS);
  }
}

// Widens r by the elements that lie wholly in a readable stretch.
static struct weft_range scan_stretch(struct weft_range r, const struct weft_scan *s, struct weft_extent readable) {
  int64_t first = readable.start + (s->stride - (readable.start - s->extent.start) % s->stride) % s->stride;
  char copy[SCAN_BYTES];
  while (first + s->bytes <= readable.end) {
    int64_t count = (weft_min(readable.end - first, SCAN_BYTES) - s->bytes) / s->stride + 1;
    weft_rt_read(copy, (struct weft_extent){first, first + (count - 1) * s->stride + s->bytes});
    r = widen_by(r, s, copy, count);
    first += count * s->stride;
  }
  return r;
}

static struct weft_range scan(const struct weft_scan *s) {
  struct weft_range r = WEFT_NO_INTEGER;
  int64_t holes = 0;
  bool far = s->stride >= FAR_STRIDE; // then the pages between the elements are left alone
  for (int64_t at = s->extent.start; at < s->extent.end; at += far ? s->stride : weft_length(s->extent)) {
    struct weft_extent piece = {at, far ? at + s->bytes : s->extent.end};
    for (struct weft_extent part; weft_any(part = weft_rt_first_readable(piece, &holes)); piece.start = part.end)
      r = scan_stretch(r, s, part);
    if (holes > WEFT_MAX_HOLES) return weft_rt_signed_range(8 * s->bytes);
  }
  return r;
}

static struct weft_extent extent_of(struct weft_range r) {
  if (weft_is_empty(r)) return (struct weft_extent){0};
  return weft_is_bounded(r) ? (struct weft_extent){r.lo, r.hi + 1} : WEFT_EVERYWHERE;
}

static struct weft_range load(struct weft_session *session, struct weft_evaluation *e, uint32_t index) {
  const struct weft_step *step = &e->footprint->steps[index];
  struct weft_range at = e->values[step->a];
  if (weft_is_empty(at)) return at;
  if (!weft_plausible(extent_of(at), MAX_SCAN_BYTES) || __builtin_popcount(step->bytes) != 1)
    return weft_rt_signed_range(8 * step->bytes);
  int64_t stride = weft_min(weft_max(step->k < 0 ? -step->k : step->k, 1), MAX_SCAN_BYTES);
  int64_t count = (at.hi - at.lo) / stride + 1;
  struct weft_scan s = {.extent = {at.lo, at.lo + (count - 1) * stride + step->bytes},
                        .stride = stride, .bytes = step->bytes, .flags = step->flags};
  bool cached = count > FEW_ELEMENTS && !e->unwatched;
  if (cached) {
    if (weft_rt_recall_scan(session, &s)) return s.result;
    if (e->needed && !e->needed[index]) return e->unscanned += count, WEFT_NO_INTEGER;
  }
  if (!(step->flags & WEFT_STEADY)) weft_rt_bring_back(session, s.extent);
  s.result = scan(&s);
  // Managed memory may change unannounced.
  if (cached && weft_managed_share(s.extent) == WEFT_NONE) weft_rt_remember_scan(session, &s);
  return s.result;
}

void weft_rt_evaluate(struct weft_session *session, struct weft_evaluation *e) {
  struct weft_range *values = e->values;
  e->unscanned = 0;
  for (uint32_t i = 0; i < e->footprint->step_count; i++) {
    const struct weft_step *step = &e->footprint->steps[i];
    switch (step->op) {
    case WEFT_EMPTY: values[i] = WEFT_NO_INTEGER; break;
    case WEFT_CONST: values[i] = (struct weft_range){step->k, step->k}; break;
    case WEFT_ARG: values[i] = (struct weft_range){e->args[step->k], e->args[step->k]}; break;
    case WEFT_LOAD: values[i] = load(session, e, i); break;
    default:
      values[i] = weft_rt_range_apply(step, values[step->a], values[weft_operand_count(step->op) == 2 ? step->b : step->a]);
    }
  }
}

struct weft_access weft_rt_access(const struct weft_evaluation *e, uint32_t area) {
  const struct weft_area *a = &e->footprint->areas[area];
  struct weft_range dense = e->values[a->dense];
  return (struct weft_access){extent_of(e->values[a->read]), extent_of(e->values[a->written]),
                              !weft_is_empty(dense) && dense.lo > 0};
}
