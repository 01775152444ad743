// Whether a worker is competing with other threads for its CPU.
#ifndef WEFT_CONTENTION_H
#define WEFT_CONTENTION_H

#include "../system/system.h"

// One thread's record, which is zero at first. Times are in nanoseconds.
struct weft_contention {
  uint64_t probed;         // when the usage was read
  struct weft_usage usage;
  uint64_t until, length;  // of the last back-off
};

// Notes that the thread has started or woken.
void weft_rt_contention_resume(struct weft_contention *c);

// Returns for how much longer the thread should leave its CPU to others, or 0. It usually only reads the clock.
uint64_t weft_rt_contention_back_off(struct weft_contention *c);

#endif
