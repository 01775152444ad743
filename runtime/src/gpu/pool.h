// Plain device memory. A few allocations are kept for the next session, because the driver's
// allocator is slow and its cuMemFree waits for every kernel.
#ifndef WEFT_GPU_POOL_H
#define WEFT_GPU_POOL_H

#include "cuda.h"

#include <stdbool.h>

struct weft_block {
  CUdeviceptr address;
  size_t bytes;
};

// Finds at least so many bytes.
bool weft_rt_pool_take(struct weft_block *block, size_t bytes, const char *place);

// Kernels may still be using the block: its next user comes after them in the one stream.
void weft_rt_pool_give(struct weft_block block, const char *place);

// Frees all that is kept, and tells whether there was any.
bool weft_rt_pool_drain(const char *place);

#endif
