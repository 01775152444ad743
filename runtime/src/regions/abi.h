// What a raised OpenMP region calls.
#ifndef WEFT_REGIONS_ABI_H
#define WEFT_REGIONS_ABI_H

#include "../abi.h"

// Returns `raised` if the region is to run as fork-join, and null if libomp is to run the original. `requested`
// is its num_threads clause, or 0.
WEFT_PUBLIC void *weft_rt_region_begin(void *raised, int requested);

// Ends a region that has run as fork-join.
WEFT_PUBLIC void weft_rt_region_end(void);

#endif
