// The threads of the pool's workers.
#ifndef WEFT_POOL_H
#define WEFT_POOL_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

// Reports whether every worker has a thread, or any has, with that much stack for the program.
bool weft_rt_pool_is_full(size_t stack);
bool weft_rt_pool_is_usable(size_t stack);

// Settles the size of the pool, and the number of CPUs that it has, unless that has been done.
void weft_rt_set_up_pool(unsigned (*cpus)(void));

// Starts the threads that are missing, as far as it can, and replaces those with less stack. The
// caller is a thread of the program, in a critical section and not in a signal handler.
void weft_rt_fill_pool(size_t stack, const sigset_t *callers_mask);

// Ends the threads, and unmaps their stacks. One that is at work for another caller ends after that.
void weft_rt_drain_pool(void);

// Reports whether the calling thread is a worker, or has been registered. The first use of a
// thread-local variable in a library from dlopen allocates, so this comes before any.
bool weft_rt_is_registered(void);

// Registers a thread of the program, which is not in a signal handler. Reports whether it could.
bool weft_rt_register(void);

#endif
