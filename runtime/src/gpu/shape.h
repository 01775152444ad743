// The grid and the block of a launch.
#ifndef WEFT_GPU_SHAPE_H
#define WEFT_GPU_SHAPE_H

#include "range.h"

struct weft_shape {
  int64_t grid[3]; // it may take several launches
  unsigned block[3], shared;
};

// What the card allows one kernel.
struct weft_limits {
  int processors, threads, static_shared;
};

// Tells, before it has been compiled, whether a kernel is the one for these values.
bool weft_rt_suits(const struct weft_kernel *kernel, const struct weft_range *values, int processors);

// Tells whether the kernel can have what it needs.
bool weft_rt_choose_shape(struct weft_shape *shape, const struct weft_kernel *kernel, const struct weft_range *values,
                          struct weft_limits limits);

// The part of a grid that one launch runs.
struct weft_slice {
  int64_t first[3];
  unsigned size[3];
};

// Moves on from a slice, which is all zeros at first, to one of up to so many blocks. Returns false after the last.
bool weft_rt_next_launch(struct weft_slice *slice, const struct weft_shape *shape, int64_t blocks);

#endif
