// What the GPU runtime leaves as it found it, whatever the driver and libc do meanwhile.
#ifndef WEFT_GPU_CALLER_H
#define WEFT_GPU_CALLER_H

#include "../system/fpenv.h"
#include "driver.h"

#include <errno.h>

struct weft_caller {
  struct weft_fpenv fpenv;
  int error;
};

static inline void weft_caller_restore(const struct weft_caller *caller) {
  weft_rt_driver_leave();
  struct weft_fpenv now = weft_fpenv_get();
  weft_fpenv_switch(&now, &caller->fpenv);
  errno = caller->error;
}

// Declares `name`, which restores errno, the floating-point environment and the CUDA context when its
// block is left.
#define WEFT_PRESERVE(name) \
  __attribute__((cleanup(weft_caller_restore), unused)) struct weft_caller name = {weft_fpenv_get(), errno}

// Whether the caller computes as kernels do: to nearest, with subnormals, and without traps.
// Linking with -ffast-math turns subnormals off, but code that was compiled with it may have either.
static inline bool weft_caller_in_default_mode(const struct weft_caller *caller, bool fast_math) {
#if defined(__x86_64__)
  enum { ALL_TRAPS_MASKED = 0x1f80, NO_SUBNORMALS = 0x8040 };
  return (caller->fpenv.sse_mode & ~(fast_math ? NO_SUBNORMALS : 0u)) == ALL_TRAPS_MASKED;
#elif defined(__aarch64__)
  enum { NO_SUBNORMALS = 1 << 24 };
  return (caller->fpenv.mode & ~(uint64_t)(fast_math ? NO_SUBNORMALS : 0)) == 0;
#else
  (void)caller, (void)fast_math;
  return fegetround() == FE_TONEAREST;
#endif
}

#endif
