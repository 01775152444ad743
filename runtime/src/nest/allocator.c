// A program may replace malloc, in any of its files. Its own need not be ready for threads, and may
// count on the order of its calls.
#include "../abi.h"

#include <stdlib.h>

// These are glibc's second names for its functions. The thread-safe allocators that stand in for it
// define them too.
WEFT_PUBLIC extern void *__libc_malloc(size_t) __attribute__((weak));
WEFT_PUBLIC extern void __libc_free(void *) __attribute__((weak));

int64_t weft_rt_library_heap(void) { return __libc_malloc == malloc && __libc_free == free; }
