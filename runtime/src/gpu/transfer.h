// Copies between the program's memory and the device.
#ifndef WEFT_GPU_TRANSFER_H
#define WEFT_GPU_TRANSFER_H

#include "abi.h"
#include "cuda.h"
#include "extent.h"

#include <stdint.h>

WEFT_PUBLIC extern const char weft_rt_gpu_unclocked __attribute__((weak));

// Whether the clock may have a say in where loops run.
static inline bool weft_may_time(void) { return !&weft_rt_gpu_unclocked; }

// What this thread has spent on large copies and on compiling, in nanoseconds.
extern _Thread_local uint64_t weft_rt_gpu_overhead;

// As the large copies to the device have gone, or 0.
extern _Atomic float weft_rt_time_to_copy_byte;

// Sends memory that was readable, and tells whether that worked.
bool weft_rt_send(CUdeviceptr to, struct weft_extent from, const char *place);

// If `twin` is not 0, this stores only the bytes that differ from those there. An error ends the process.
void weft_rt_receive(struct weft_extent to, CUdeviceptr from, CUdeviceptr twin, const char *place);

#endif
