// What code that is built with -fcilktool calls. Except to be benchmarked, it runs each task where it is spawned.
#ifndef WEFT_SCALE_ABI_H
#define WEFT_SCALE_ABI_H

#include "../abi.h"

// What is measured: work and span in nanoseconds, the same in instructions, or just the time of a parallel run.
enum { WEFT_SCALE_SECONDS = 1, WEFT_SCALE_INSTRUCTIONS, WEFT_SCALE_BENCHMARK };

// The constructor of each module calls this. The first call counts.
WEFT_PUBLIC void weft_rt_scale_start(uint64_t mode);

// Under WEFT_SCALE_INSTRUCTIONS, each block adds its length to this.
WEFT_PUBLIC extern _Thread_local int64_t weft_rt_scale_instructions;

// The longest path to some point of the run, and the same if each spawn on it had to pay for a steal.
struct weft_path {
  int64_t span, burdened;
};

// A region is zero at first.
struct weft_scale_region {
  struct weft_path spawn, longest; // to its last spawn, and to the end of any of its tasks
  int64_t grain, chunks;           // for a parallel loop
};

// A detach, a reattach and a sync.
WEFT_PUBLIC void weft_rt_scale_spawn(struct weft_scale_region *region);
WEFT_PUBLIC void weft_rt_scale_end(struct weft_scale_region *region);
WEFT_PUBLIC void weft_rt_scale_sync(struct weft_scale_region *region);

// A parallel loop, whose grain is 0 unless the program chose it:
//
//   for (first = 0; first < count; first = end) {
//     end = weft_rt_scale_chunk(region, first, count, grain);
//     run the iterations [first, end);
//   }
//   weft_rt_scale_sync(region);
WEFT_PUBLIC uint64_t weft_rt_scale_chunk(struct weft_scale_region *region, uint64_t first, uint64_t count, uint64_t grain);

// These serve cilk/cilkscale.h. A measure is three numbers: work, span and burdened span. Formatting gives the columns
// of one, with a separator between them.
enum { WEFT_SCALE_TEXT = 128 };
WEFT_PUBLIC void weft_rt_scale_now(int64_t measure[3]);
WEFT_PUBLIC void weft_rt_scale_format(const int64_t measure[3], const char *separator, char text[WEFT_SCALE_TEXT]);
WEFT_PUBLIC void weft_rt_scale_dump(const int64_t measure[3], const char *tag);

#endif
