// Aligned memory from plain malloc, for spawns, reducers and graphs. A program that replaces malloc
// and free need not replace posix_memalign, and then cannot be linked statically with a call of it.
#ifndef WEFT_ALIGNED_H
#define WEFT_ALIGNED_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

// Returns null if there is no memory. `align` is a power of two, and at least a pointer's size.
static inline void *weft_aligned_alloc(size_t size, size_t align) {
  int saved = errno;
  char *block = size < SIZE_MAX / 2 ? malloc(size + align) : NULL;
  errno = saved;
  if (!block) return NULL;
  void **memory = (void **)(block + align - (uintptr_t)block % align);
  memory[-1] = block;
  return memory;
}

static inline void weft_aligned_free(void *memory) { free(((void **)memory)[-1]); }

#endif
