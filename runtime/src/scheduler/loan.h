// Running a region of the scheduler on threads that libomp lends it.
#ifndef WEFT_LOAN_H
#define WEFT_LOAN_H

#include <stdbool.h>
#include <stddef.h>

// The number of CPUs, also where OMP_PROC_BIND has confined the calling thread to one.
unsigned weft_rt_unbound_cpus(void);

// Reports whether an OpenMP library may run work that the program did not ask it to. A library
// allocates in every region, and cannot be left by a jump.
bool weft_rt_library_suits_process(void);

bool weft_rt_has_libomp(void);

// Reports whether libomp has the CPUs, since it has started threads or is to bind them.
bool weft_rt_libomp_has_cpus(void);

// Reports whether its threads have as much stack as that.
bool weft_rt_libomp_has_stack(size_t room);

// As weft_rt_enter for an outermost region, with libomp's team as the workers. If it is hidden, each of
// them is also in a team of its own, so that a barrier or a worksharing loop in the work involves no other.
struct weft_worker *weft_rt_enter_on_loan(bool hidden);

// Calls an OpenMP library's function that ends a parallel region, and keeps this thread's
// floating-point environment. libomp goes back to the one in which the region began.
void weft_rt_end_parallel(void (*end)(void));

#endif
