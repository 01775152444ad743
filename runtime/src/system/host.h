// What the runtime knows of the program that it is linked into. These functions may be called in a
// signal handler, and leave errno as it was.
#ifndef WEFT_HOST_H
#define WEFT_HOST_H

#include <stdbool.h>
#include <stddef.h>

// Reports whether malloc is the C library's, or one of the well-known ones that are made for threads.
// Any other may count its calls or have no locks, and even to start a thread calls it.
bool weft_rt_allocator_is_standard(void);

// Whether the program has code that handles signals or cancels threads, that collects blocked signals,
// that reads the floating-point exception flags, or that sets its stack limit.
bool weft_rt_host_uses_signals(void);
bool weft_rt_host_awaits_signals(void);
bool weft_rt_host_reads_flags(void);
bool weft_rt_host_sets_stack_limit(void);

// Reports whether a bad access would run a handler, the program's or a library's.
bool weft_rt_faults_are_handled(void);

// Reports whether a handler of the program's needs work to stay on the calling thread. One for a fault
// must run there, once for each fault and in serial order, as it may jump or repair the page. One that
// forks leaves its child without the workers, and so with their iterations half done.
bool weft_rt_handler_forbids_workers(void);

// Reads the resource limits. The functions below answer from the last reading.
void weft_rt_read_limits(void);

// Reports whether the address space or the data size has had a limit, or the program has code that
// may set one. The runtime must then hold next to no memory between loops.
bool weft_rt_memory_is_limited(void);

// How much address space the runtime may take for the length of one loop.
size_t weft_rt_spare_memory(void);

// How far the main thread's stack may grow, in whole pages.
size_t weft_rt_main_stack_size(void);

// The most that any stack can hold, in whole pages.
size_t weft_rt_largest_stack_size(void);

#endif
