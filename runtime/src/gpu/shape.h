// The grid and the block of a launch.
#ifndef WEFT_GPU_SHAPE_H
#define WEFT_GPU_SHAPE_H

#include "range.h"

struct weft_shape {
  unsigned grid[3], block[3], shared;
};

// What the card allows one kernel.
struct weft_limits {
  int processors, threads, static_shared;
};

// Tells whether the kernel can have what it needs.
bool weft_rt_choose_shape(struct weft_shape *shape, const struct weft_kernel *kernel, const struct weft_range *values,
                          struct weft_limits limits);

#endif
