// Runs a footprint.
#ifndef WEFT_GPU_EVAL_H
#define WEFT_GPU_EVAL_H

#include "extent.h"
#include "range.h"

struct weft_evaluation {
  const struct weft_footprint *footprint;
  const int64_t *args;
  struct weft_range *values; // one for each step
  // If not null, the steps that are worth a long scan. Others that need one are left empty, and
  // the elements that they would have read are counted.
  const bool *needed;
  int64_t unscanned;
  // No kernel need read what is scanned, so the host may change it without notice.
  bool unwatched;
};

// Declares an evaluation, with room for its values.
#define WEFT_EVALUATION(name, of, with) \
  struct weft_range name##_values[(of)->step_count + 1]; \
  struct weft_evaluation name = {.footprint = (of), .args = (with), .values = name##_values}

void weft_rt_evaluate(struct weft_session *session, struct weft_evaluation *e);

// An area's value. An extent that has no bound is WEFT_EVERYWHERE.
struct weft_access {
  struct weft_extent read, written;
  bool dense;
};

struct weft_access weft_rt_access(const struct weft_evaluation *e, uint32_t area);

static inline struct weft_extent weft_reach(struct weft_access a) { return weft_cover(a.read, a.written); }

// Whether it could be real memory, of at most so many bytes.
static inline bool weft_plausible(struct weft_extent e, int64_t bytes) {
  return !weft_any(e) || (e.start >= 0 && e.end <= WEFT_ADDRESS_LIMIT && e.end - e.start <= bytes);
}

#endif
