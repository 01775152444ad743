// A kernel gets managed memory that the host has by faulting on it, a few pages at a time. Prefetching moves it at the
// speed of the bus instead. It changes no result, and is ordered before the launch, which uses the same stream.
#include "caller.h"
#include "eval.h"
#include "managed_abi.h"
#include "managed_heap.h"

void weft_rt_gpu_prefetch(struct weft_session *session, const struct weft_footprint *footprint, const int64_t *args, int64_t objects) {
  if (!weft_rt_driver_started() || !weft_rt_driver_open() || !weft_managed_complete()) return;
  WEFT_PRESERVE(caller);
  WEFT_EVALUATION(e, footprint, args);
  e.unwatched = true;
  weft_rt_evaluate(session, &e);
  for (uint32_t i = 0; i < footprint->area_count; i++) {
    struct weft_extent reach = weft_reach(weft_rt_access(&e, i));
    if (weft_plausible(reach, (int64_t)weft_rt_card.memory)) weft_rt_heap_prefetch(reach);
  }
  for (int64_t i = 0; i < objects; i++) weft_rt_heap_prefetch(weft_rt_heap_block(weft_pointer(args[i])));
}
