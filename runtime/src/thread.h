// What the scheduler needs from the operating system. None of these functions changes errno.
#ifndef WEFT_THREAD_H
#define WEFT_THREAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Starts a detached thread with asynchronous signals blocked and room on its stack for whatever
// fits on the main thread's. Reports whether it could.
bool weft_rt_thread_start(void *(*run)(void *), void *arg);

struct weft_stack {
  uintptr_t low, high;
};

// The bounds of the calling thread's stack. If they cannot be found, nothing lies between them.
struct weft_stack weft_rt_thread_stack(void);

// Sleeps while *word is value, for at most a second. It may also return for no reason.
void weft_rt_futex_wait(atomic_uint *word, unsigned value);
void weft_rt_futex_wake(atomic_uint *word);

uint64_t weft_rt_now_ns(void);

#endif
