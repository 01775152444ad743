#include "eval.h"
#include "pages.h"
#include "session.h"
#include "managed_heap.h"

#include <string.h>

enum { FEW_ELEMENTS = 32, FAR_STRIDE = 1 << 16, SCAN_BYTES = 8192 };
enum { TABLE_EFFORT = 2000 }; // the system calls that read one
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

static struct weft_range widen_by(struct weft_range r, const struct weft_scan *s, const char *at, int64_t count, int64_t stride) {
  switch (s->bytes) {
  case 1: return widen(r, at, count, stride, 1, false);
  case 2: return widen(r, at, count, stride, 2, false);
  case 4: return widen(r, at, count, stride, 4, false);
  default: return widen(r, at, count, stride, 8, s->flags & WEFT_POINTERS);
  }
}

static bool is_last(const struct weft_scan *s, const struct weft_level *level) { return level == &s->levels[s->depth - 1]; }
static int64_t bytes_in(const struct weft_scan *s, const struct weft_level *level) { return is_last(s, level) ? s->bytes : 8; }

// Widens r by the elements of a level from `first` on that lie wholly before `end`, or by what they lead to.
static struct weft_range scan_stretch(struct weft_range r, const struct weft_scan *s, const struct weft_level *level, int64_t first,
                                      int64_t end) {
  char copy[SCAN_BYTES];
  int64_t bytes = bytes_in(s, level), stride = level->stride;
  while (first + bytes <= end) {
    int64_t count = (weft_min(end - first, SCAN_BYTES) - bytes) / stride + 1;
    weft_rt_read(copy, (struct weft_extent){first, first + (count - 1) * stride + bytes});
    first += count * stride;
    if (is_last(s, level)) r = widen_by(r, s, copy, count, stride);
    for (int64_t i = 0; i < count && !is_last(s, level); i++) {
      const struct weft_level *next = level + 1;
      int64_t row;
      memcpy(&row, copy + i * stride, sizeof row);
      if (row <= 0 || row >= WEFT_ADDRESS_LIMIT) continue;
      row += next->offset;
      r = scan_stretch(r, s, next, row, row + (next->count - 1) * next->stride + bytes_in(s, next));
    }
  }
  return r;
}

static struct weft_range scan(const struct weft_scan *s) {
  const struct weft_level *top = s->levels;
  struct weft_range r = WEFT_NO_INTEGER;
  int64_t holes = 0, stride = top->stride;
  bool far = stride >= FAR_STRIDE; // then the pages between the elements are left alone
  for (int64_t at = top->reach.start; at < top->reach.end; at += far ? stride : weft_length(top->reach)) {
    struct weft_extent piece = {at, far ? at + bytes_in(s, top) : top->reach.end};
    for (struct weft_extent part; weft_any(part = weft_rt_first_readable(piece, &holes)); piece.start = part.end)
      r = scan_stretch(r, s, top, part.start + (stride - (part.start - top->reach.start) % stride) % stride, part.end);
    if (holes > WEFT_MAX_HOLES) return weft_rt_signed_range(8 * s->bytes);
  }
  return r;
}

static struct weft_extent extent_of(struct weft_range r) {
  if (weft_is_empty(r)) return (struct weft_extent){0};
  return weft_is_bounded(r) ? (struct weft_extent){r.lo, r.hi + 1} : WEFT_EVERYWHERE;
}

enum outcome { DESCRIBED, NOTHING, ANYTHING };

// Adds the levels of a load to a scan, which stays steady if each has one of the flags in `steady`.
static enum outcome describe(struct weft_scan *s, const struct weft_evaluation *e, const struct weft_step *step, uint8_t steady) {
  struct weft_range offsets = e->values[step->a], at = offsets;
  if (step->flags & WEFT_THROUGH) {
    enum outcome above = describe(s, e, &e->footprint->steps[step->b], steady);
    if (above != DESCRIBED) return above;
    at = weft_rt_range_apply(&(struct weft_step){.op = WEFT_ADD}, offsets, e->values[step->b]);
  }
  if (weft_is_empty(at)) return NOTHING;
  // Rows may lie far apart, as on the heap and in mappings of their own.
  int64_t most = s->depth ? WEFT_ADDRESS_LIMIT : MAX_SCAN_BYTES;
  if (!weft_plausible(extent_of(at), most) || __builtin_popcount(step->bytes) != 1) return ANYTHING;
  int64_t stride = weft_min(weft_max(step->k < 0 ? -step->k : step->k, 1), MAX_SCAN_BYTES);
  int64_t count = (offsets.hi - offsets.lo) / stride + 1, unused = (offsets.hi - offsets.lo) % stride;
  s->levels[s->depth++] = (struct weft_level){{at.lo, at.hi - unused + step->bytes}, offsets.lo, count, stride};
  if (!(step->flags & steady)) s->flags &= (uint8_t)~WEFT_STEADY;
  return DESCRIBED;
}

// What a scan takes, in elements of one long table.
static double effort_of(const struct weft_scan *s) {
  double tables = 1, effort = 0;
  for (const struct weft_level *level = s->levels; level < s->levels + s->depth; level++) {
    effort += tables * (double)(level->count + (level > s->levels ? TABLE_EFFORT : 0));
    tables *= (double)level->count;
  }
  return effort;
}

static struct weft_range load(struct weft_session *session, struct weft_evaluation *e, uint32_t index) {
  const struct weft_step *step = &e->footprint->steps[index];
  struct weft_scan s = {.bytes = step->bytes, .flags = step->flags | WEFT_STEADY};
  enum outcome outcome = describe(&s, e, step, weft_rt_only_floats(session) ? WEFT_STEADY | WEFT_TYPED : WEFT_STEADY);
  if (outcome == NOTHING) return WEFT_NO_INTEGER;
  double effort = effort_of(&s);
  if (outcome == ANYTHING || effort > (double)MAX_SCAN_BYTES) return weft_rt_signed_range(8 * step->bytes);
  bool cached = effort > FEW_ELEMENTS && !e->unwatched;
  if (cached) {
    if (weft_rt_recall_scan(session, &s)) return s.result;
    if (e->needed && !e->needed[index]) return e->unscanned += (int64_t)effort, WEFT_NO_INTEGER;
  }
  for (unsigned i = 0; i < s.depth; i++) {
    if (!(s.flags & WEFT_STEADY)) weft_rt_bring_back(session, s.levels[i].reach);
    cached &= weft_managed_share(s.levels[i].reach) == WEFT_NONE; // that may change unannounced
  }
  s.result = scan(&s);
  if (cached) weft_rt_remember_scan(session, &s);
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
