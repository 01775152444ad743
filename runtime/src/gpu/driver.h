// The CUDA driver: whether it may be used, starting it, and what becomes of its errors.
#ifndef WEFT_GPU_DRIVER_H
#define WEFT_GPU_DRIVER_H

#include "cuda.h"
#include "fatal.h"

#include <stdbool.h>

// Both are constant once weft_rt_driver_ready has returned true.
extern struct weft_cuda weft_rt_cuda;
extern struct weft_card {
  CUdevice device;
  size_t memory;
  int major, minor; // of the compute capability
  int processors;
  int clock_khz, memory_clock_khz, memory_bus_bits;
  int single_to_double_ratio; // of the rates of arithmetic
  int has_watchdog;   // which ends a long kernel, as on a card that drives a display
  int compute_mode;
  int manages_memory; // which the host may use while a kernel runs
} weft_rt_card;

// Constant once weft_rt_driver_possible has returned true.
extern bool weft_rt_flags_are_read;

// main has begun.
void weft_rt_driver_permit(void);

// Whether new work may go to the GPU, for all that is known without starting the driver.
bool weft_rt_driver_possible(void);

// The same, for certain. The first call starts the driver, which is slow.
bool weft_rt_driver_ready(void);
bool weft_rt_driver_started(void);

// False in a forked child, where a lock may be held for ever, and once exit has begun.
bool weft_rt_driver_open(void);

// Makes a call that the CPU can do without, for the sake of `place`, and tells whether it worked.
// Any error but a lack of memory turns away all later work.
#define WEFT_TRY(place, call, ...) \
  (weft_rt_driver_enter(place) && weft_rt_driver_check(weft_rt_cuda.call(__VA_ARGS__), #call, place))
bool weft_rt_driver_enter(const char *place);
bool weft_rt_driver_check(CUresult result, const char *call, const char *place);

// Makes a call that results depend on. An error ends the process.
#define WEFT_MUST(place, call, ...) \
  (weft_rt_driver_demand(place), weft_rt_driver_insist(weft_rt_cuda.call(__VA_ARGS__), #call, place))
void weft_rt_driver_demand(const char *place);
void weft_rt_driver_insist(CUresult result, const char *call, const char *place);

// Both kinds of call make weft's context current. This gives the thread back the one that it had.
void weft_rt_driver_leave(void);

#endif
