// What loops and tasks share on the openmp target.
#ifndef WEFT_OPENMP_TEAM_H
#define WEFT_OPENMP_TEAM_H

#include "../abi.h"
#include "../scheduler/pace.h"
#include "../scheduler/scheduler.h"

// The same in libgomp and libomp. Their headers need not be installed.
enum { SCHEDULE_DYNAMIC = 2 };
void GOMP_parallel(void (*run)(void *), void *arg, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*run)(void *), void *arg, unsigned threads);
void GOMP_parallel_end(void);
void GOMP_task(void (*run)(void *), void *arg, void (*copy)(void *, void *), long size, long align,
               bool deferred, unsigned flags, void **depend, int priority, void *detach);
void GOMP_taskgroup_start(void);
void GOMP_taskgroup_end(void);
void omp_get_schedule(unsigned *kind, int *chunk);
void omp_set_schedule(unsigned kind, int chunk);
int omp_get_thread_num(void);
int omp_in_parallel(void);

// How many of weft's chunks, tasks and sync regions this thread is inside.
extern _Thread_local unsigned weft_rt_omp_depth;

static inline void weft_omp_enter(void) {
  if (weft_rt_omp_depth++ == 0) weft_rt_pace_start();
}

static inline void weft_omp_leave(void) {
  if (--weft_rt_omp_depth == 0) weft_set_eager(true);
}

static inline unsigned weft_omp_team_size(void) { return weft_limited((unsigned)weft_rt_omp_workers()); }

// Reports whether this thread is inside one of weft's own parallel regions.
bool weft_rt_omp_in_team(void);

// Reports whether it may start one. If not, the work goes to weft's own scheduler.
bool weft_rt_omp_may_start(void);

// Blocks asynchronous signals in any thread of a team but the first.
void weft_rt_omp_shield(void *unused);

#endif
