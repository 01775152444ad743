#include "reducers.h"
#include "../scheduler/views.h"

// The leftmost strand owns all that no other does, and keeps no table.
static void visit(void (*each)(void *), char *objects, uint64_t bytes, uint64_t size, uint64_t offset, uint64_t count, uint64_t stride) {
  if (!weft_rt_views || !objects || !size) return;
  for (uint64_t at = 0; size <= bytes - at; at += size)
    for (uint64_t i = 0; i < count; i++) each(objects + at + offset + i * stride);
}

// Another strand's reducer must lose this one's view, which would be folded into memory that is gone.
static void forget(void *reducer) {
  if (weft_rt_views == &weft_rt_no_views || weft_rt_views_forget(reducer)) return;
  weft_rt_reducer_begin(reducer);
  weft_rt_views_forget(reducer);
}

void weft_rt_reducers_begin(void *objects, uint64_t bytes, uint64_t size, uint64_t offset, uint64_t count, uint64_t stride) {
  visit(weft_rt_reducer_begin, objects, bytes, size, offset, count, stride);
}

void weft_rt_reducers_end(void *objects, uint64_t bytes, uint64_t size, uint64_t offset, uint64_t count, uint64_t stride) {
  visit(forget, objects, bytes, size, offset, count, stride);
}
