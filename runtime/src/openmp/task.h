// What loops need of the spawns of the openmp target.
#ifndef WEFT_OPENMP_TASK_H
#define WEFT_OPENMP_TASK_H

#include "../abi.h"

// Runs a loop inside one of weft's own parallel regions.
void weft_rt_omp_loop_as_tasks(weft_body *body, void *ctx, uint64_t count, uint64_t grain);

#endif
