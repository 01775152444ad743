// Starting threads. The C library allocates for each, so none of this is for a signal handler.
#ifndef WEFT_THREAD_H
#define WEFT_THREAD_H

#include <stdbool.h>
#include <stddef.h>

// What a thread needs on its stack besides the program's frames.
size_t weft_rt_stack_overhead(void);

// Starts a detached thread with asynchronous signals blocked and room on its stack for whatever
// fits on the main thread's. Reports whether it could and may, and leaves errno as it was.
bool weft_rt_thread_start(void *(*run)(void *), void *arg);

#endif
