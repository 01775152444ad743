// The choice of vectors by code that is built for any x86-64 processor.
#ifndef WEFT_VECTORS_H
#define WEFT_VECTORS_H

#include "../abi.h"

// The bytes of the widest vectors that new code may use now: 16 for SSE2, 32 for AVX2 or 64 for AVX-512.
WEFT_PUBLIC int64_t weft_rt_vector_bytes(void);

#endif
