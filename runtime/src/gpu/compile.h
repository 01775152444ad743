// Having the driver compile a kernel.
#ifndef WEFT_GPU_COMPILE_H
#define WEFT_GPU_COMPILE_H

#include "cuda.h"
#include "shape.h"

struct weft_function {
  CUfunction handle;
  struct weft_limits limits;
  CUdeviceptr domain_error; // with WEFT_ERRNO
};

// Compiles it on the first call. Returns null if that fails.
const struct weft_function *weft_rt_function_of(struct weft_kernel *kernel);

#endif
