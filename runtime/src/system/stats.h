// The counters that WEFT_STATS=1 prints at exit.
#ifndef WEFT_STATS_H
#define WEFT_STATS_H

#include "../abi.h"

#include <stdatomic.h>
#include <stdbool.h>

struct weft_stats {
  atomic_bool enabled;
  _Atomic uint64_t parallel_loops, steals, kernels, h2d_bytes, d2h_bytes;
};

// Public, so that a program and its libraries share the counters and print one line.
WEFT_PUBLIC extern struct weft_stats weft_rt_stats;

// Threads contend for the counters, so they are left alone unless someone will read them.
static inline void weft_count(_Atomic uint64_t *counter) {
  if (atomic_load_explicit(&weft_rt_stats.enabled, memory_order_relaxed))
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

#endif
