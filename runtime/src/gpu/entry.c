// The entry points for sessions. They are in one file so that a program and its shared libraries,
// which each have a runtime, all end up calling the same one.
#include "caller.h"
#include "choose.h"
#include "driver.h"
#include "eval.h"
#include "launch.h"
#include "managed_heap.h"
#include "session.h"

void weft_rt_gpu_start(void) {
  WEFT_PRESERVE(caller);
  weft_rt_driver_permit();
}

// Whether the caller's floating-point environment would be none the wiser for the session's kernels.
static bool may_launch(const struct weft_caller *caller, const struct weft_session *session) {
  return weft_caller_in_default_mode(caller, session->arithmetic & WEFT_FAST_MATH) && weft_rt_driver_possible() &&
         !(session->arithmetic & WEFT_RAISES_FLAGS && weft_rt_flags_are_read);
}

int64_t weft_rt_gpu_choose(struct weft_session *session, struct weft_choice *choice, const int64_t *args) {
  WEFT_PRESERVE(caller);
  if (!may_launch(&caller, session)) return 0;
  return choice->always ? weft_rt_driver_ready() : weft_rt_choose_side(session, choice, args);
}

void weft_rt_gpu_finish(struct weft_choice *choice) {
  WEFT_PRESERVE(caller);
  weft_rt_stop_timing(choice);
}

int64_t weft_rt_gpu_run(struct weft_session *session, struct weft_kernel *kernel, const int64_t *args) {
  WEFT_PRESERVE(caller);
  if (may_launch(&caller, session) && weft_rt_driver_ready()) {
    if (!(session->arithmetic & WEFT_ONLY_FLOATS)) weft_rt_expect_any_type(session);
    if (weft_rt_run_kernel(session, kernel, args, &caller.error)) return 1;
  }
  weft_rt_end_session(session);
  return 0;
}

int64_t weft_rt_gpu_recall(struct weft_session *session, const struct weft_check *check, const int64_t *args) {
  return weft_rt_recall_verdict(weft_rt_verdicts(session), check, args);
}

void weft_rt_gpu_remember(struct weft_session *session, const struct weft_check *check, const int64_t *args, int64_t verdict) {
  WEFT_PRESERVE(caller);
  WEFT_EVALUATION(e, &check->footprint, args);
  weft_rt_evaluate(session, &e);
  struct weft_extent read[check->footprint.area_count + 1];
  for (uint32_t i = 0; i < check->footprint.area_count; i++) // managed memory may change unannounced
    if (weft_managed_share(read[i] = weft_rt_access(&e, i).read) != WEFT_NONE) return;
  bool steady = check->steady || (check->typed && weft_rt_only_floats(session));
  weft_rt_open_session(session);
  weft_rt_keep_verdict(weft_rt_verdicts(session), check, args, verdict, steady, read);
}

void weft_rt_gpu_touch(struct weft_session *session, const struct weft_footprint *footprint, const int64_t *args) {
  if (!session->mirrors) return;
  WEFT_PRESERVE(caller);
  WEFT_EVALUATION(e, footprint, args);
  e.unwatched = true;
  weft_rt_evaluate(session, &e);
  for (uint32_t i = 0; i < footprint->area_count; i++) {
    struct weft_access a = weft_rt_access(&e, i);
    if (a.written.start == WEFT_EVERYWHERE.start) weft_rt_end_session(session);
    weft_rt_bring_back(session, a.read);
    if (!a.dense) weft_rt_bring_back(session, a.written);
  }
  // Only now, since one area may read what another overwrites.
  for (uint32_t i = 0; i < footprint->area_count; i++) weft_rt_forget(session, weft_rt_access(&e, i).written);
}

void weft_rt_gpu_tables(struct weft_session *session, const struct weft_span *spans, int64_t count) {
  WEFT_PRESERVE(caller);
  weft_rt_bring_back(session, (struct weft_extent){weft_address(spans), weft_address(spans + count)});
  for (const struct weft_span *s = spans; s < spans + count; s++) {
    if (!s->stride || s->count <= 0) continue;
    int64_t first = weft_address(s->start), last = first + (s->count - 1) * s->stride;
    weft_rt_bring_back(session, (struct weft_extent){weft_min(first, last), weft_max(first, last) + (int64_t)sizeof(void *)});
  }
}

void weft_rt_gpu_discard(struct weft_session *session, const void *start, uint64_t bytes) {
  if (!session->mirrors) return;
  WEFT_PRESERVE(caller);
  weft_rt_forget(session, (struct weft_extent){weft_address(start), weft_address(start) + (int64_t)bytes});
}

void weft_rt_gpu_wait(struct weft_session *session) {
  WEFT_PRESERVE(caller);
  struct weft_mirrors all = weft_rt_mirrors_in(session, WEFT_EVERYWHERE);
  if (all.first != all.end) WEFT_MUST(all.first->place, cuCtxSynchronize, );
}

void weft_rt_gpu_flush(struct weft_session *session) {
  WEFT_PRESERVE(caller);
  weft_rt_bring_back(session, WEFT_EVERYWHERE);
}

void weft_rt_gpu_end(struct weft_session *session) {
  WEFT_PRESERVE(caller);
  weft_rt_end_session(session);
}
