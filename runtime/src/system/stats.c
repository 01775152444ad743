#include "stats.h"
#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct weft_stats weft_rt_stats;

// The priority puts these two outside the program's own constructors and destructors.
__attribute__((constructor(101))) static void enable(void) {
  const char *value = getenv("WEFT_STATS");
  if (value && strcmp(value, "1") == 0) weft_rt_stats.enabled = true;
  weft_rt_profile_start(); // so that any program which can print this line can write a profile too
}

__attribute__((destructor(101))) static void report(void) {
  struct weft_stats *s = &weft_rt_stats;
  if (!atomic_exchange(&s->enabled, false)) return;
  // Not through stderr, which the program may have closed.
  dprintf(2,
          "weft: workers=%" PRIu64 " parallel_loops=%" PRIu64 " steals=%" PRIu64 " kernels=%" PRIu64
          " h2d_bytes=%" PRIu64 " d2h_bytes=%" PRIu64 "\n",
          weft_rt_workers(), atomic_load(&s->parallel_loops), atomic_load(&s->steals),
          atomic_load(&s->kernels), atomic_load(&s->h2d_bytes), atomic_load(&s->d2h_bytes));
}
