/* What a Cilk program may ask of the runtime. */
#ifndef __WEFT_CILK_API_H
#define __WEFT_CILK_API_H

#include <cilk/weft_markers.h>

/* The number of workers. */
static __inline__ unsigned __cilkrts_get_nworkers(void) { return (unsigned)__weft_workers(); }

/* The calling worker, from 0 up to the number of workers. It may change at a spawn or a sync. */
static __inline__ unsigned __cilkrts_get_worker_number(void) { return (unsigned)__weft_worker_number(); }

#endif
