// Reducers in arrays, in structs and on the heap.
#ifndef WEFT_CILK_REDUCERS_H
#define WEFT_CILK_REDUCERS_H

#include "../abi.h"

// The `bytes` at `objects`, which may be null, hold objects of `size` bytes. Each has `count` reducers, `stride` apart,
// from `offset` on. After the first call they are the calling strand's own views. The second may come in any strand,
// and waits for nothing. It may also be left out, unless that strand has other views of them.
WEFT_PUBLIC void weft_rt_reducers_begin(void *objects, uint64_t bytes, uint64_t size, uint64_t offset, uint64_t count, uint64_t stride);
WEFT_PUBLIC void weft_rt_reducers_end(void *objects, uint64_t bytes, uint64_t size, uint64_t offset, uint64_t count, uint64_t stride);

#endif
