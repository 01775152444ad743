/* What a Cilk program may ask of the runtime: the calls of OpenCilk, and those of Cilk Plus that code still makes. */
#ifndef __WEFT_CILK_API_H
#define __WEFT_CILK_API_H

#include <cilk/weft_markers.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*__cilk_identity_fn)(void *);
typedef void (*__cilk_reduce_fn)(void *, void *);

enum __cilkrts_set_param_status {
  __CILKRTS_SET_PARAM_SUCCESS,
  __CILKRTS_SET_PARAM_UNIMP,   /* there is no such parameter */
  __CILKRTS_SET_PARAM_XRANGE,  /* the value is out of range */
  __CILKRTS_SET_PARAM_INVALID, /* the value is no number */
  __CILKRTS_SET_PARAM_LATE     /* parallel code is running */
};

/* The serial elision is linked without the runtime. */
#ifdef __weft_workers
#define __WEFT_RUNTIME(call, alone) (alone)
#else
#define __WEFT_RUNTIME(call, alone) (call)
__attribute__((__nothrow__)) int weft_rt_cilk_set(const char *__name, const char *__value);
__attribute__((__nothrow__)) void weft_rt_cilk_stop(void);
__attribute__((__nothrow__, __pure__)) __weft_u64 weft_rt_cilk_workers(__weft_u64 __usual);
#endif

/* The number of workers. */
static __inline__ unsigned __cilkrts_get_nworkers(void) {
  return (unsigned)__WEFT_RUNTIME(weft_rt_cilk_workers((__weft_u64)__weft_workers()), 1);
}

/* The calling worker, from 0 up to the number of workers. It may change at a spawn or a sync. */
static __inline__ unsigned __cilkrts_get_worker_number(void) { return (unsigned)__weft_worker_number(); }

/* A bound on the numbers of workers. The program's own threads need no numbers of their own. */
static __inline__ int __cilkrts_get_total_workers(void) { return (int)__cilkrts_get_nworkers(); }

/* The one parameter is "nworkers". It can be set whenever no parallel code is running, and "0" restores the default. */
static __inline__ int __cilkrts_set_param(const char *__name, const char *__value) {
  return __WEFT_RUNTIME(weft_rt_cilk_set(__name, __value), ((void)__name, (void)__value, 0));
}

/* Ends the workers' threads. Parallel code starts them again. */
static __inline__ void __cilkrts_end_cilk(void) { __WEFT_RUNTIME(weft_rt_cilk_stop(), (void)0); }

/* The runtime needs no start, so it is always ready, and it is always too late to ask for a call at its start. */
static __inline__ void __cilkrts_init(void) {}
static __inline__ int __cilkrts_is_initialized(void) { return 1; }
static __inline__ int __cilkrts_atinit(void (*__callback)(void)) { return (void)__callback, -1; }

int __cilkrts_atexit(void (*__callback)(void)) __asm__("atexit");

/* A reducer that weft cannot see being born, in memory that another file has allocated, is announced with these. */
static __inline__ void __cilkrts_reducer_register(__attribute__((__noescape__)) void *__reducer, size_t __size, __cilk_identity_fn __identity,
                                                  __cilk_reduce_fn __reduce) {
  (void)__size, (void)__identity, (void)__reduce;
  __WEFT_RUNTIME(weft_rt_reducers_begin(__reducer, 1, 1, 0, 1, 0), (void)__reducer);
}

static __inline__ void __cilkrts_reducer_unregister(__attribute__((__noescape__)) void *__reducer) {
  __WEFT_RUNTIME(weft_rt_reducers_end(__reducer, 1, 1, 0, 1, 0), (void)__reducer);
}

/* No view is made only to test a reducer. */
static __inline__ int __cilkrts_get_force_reduce(void) { return 0; }

#define __WEFT_NO_PEDIGREES \
  __attribute__((__unavailable__("weft does not support pedigrees; derive a strand's identity or random numbers from its loop index or arguments")))

typedef struct __cilkrts_pedigree {
  uint64_t rank;
  struct __cilkrts_pedigree *parent;
} __cilkrts_pedigree;

__WEFT_NO_PEDIGREES __cilkrts_pedigree __cilkrts_get_pedigree(void);
__WEFT_NO_PEDIGREES int __cilkrts_get_worker_rank(uint64_t *__rank);
__WEFT_NO_PEDIGREES void __cilkrts_bump_worker_rank(void);
__WEFT_NO_PEDIGREES void __cilkrts_bump_loop_rank(void);
__WEFT_NO_PEDIGREES void __cilkrts_init_dprng(void);
__WEFT_NO_PEDIGREES void __cilkrts_dprand_set_seed(uint64_t __seed);
__WEFT_NO_PEDIGREES uint64_t __cilkrts_get_dprand(void);

#define __WEFT_NO_FRAMES __attribute__((__unavailable__("weft runs most spawns as plain calls, and keeps no record of them")))

__WEFT_NO_FRAMES int __cilkrts_running_on_workers(void);
__WEFT_NO_FRAMES int __cilkrts_synched(void);

#undef __WEFT_RUNTIME
#undef __WEFT_NO_PEDIGREES
#undef __WEFT_NO_FRAMES

#ifdef __cplusplus
}
#endif

#endif
