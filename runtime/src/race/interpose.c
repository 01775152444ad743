// Libraries allocate memory that checked code then uses, as for a std::string or an exception. So the detector stands
// before the allocator. In a static link the linker's --wrap puts it there. Otherwise it has weak functions of the same
// names, which give way to the program's own.
#include "race_abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#ifdef WEFT_RACE_WRAP
#define REPLACEMENT(result, function) result __wrap_##function
#define FIND_NEXT(function) __typeof__(function) __real_##function, *next = __real_##function
#else
// Returns null if dlsym has come back for memory, which it can do without.
static void *find_next(_Atomic(void *) *known, const char *name) {
  static WEFT_RACE_LOCAL volatile bool searching;
  if (!*known && !searching) {
    searching = true;
    *known = dlsym(RTLD_NEXT, name);
    searching = false;
  }
  return *known;
}

#define REPLACEMENT(result, function) WEFT_PUBLIC __attribute__((weak)) result function
#define FIND_NEXT(function)     \
  static _Atomic(void *) known; \
  __typeof__(function) *next = (__typeof__(function) *)find_next(&known, #function)
#endif

static void *announce(void *block, size_t size) {
  weft_rt_race_allocated(weft_rt_race_caller.context, weft_rt_race_caller.site, block, size);
  return block;
}

#define INTERPOSE(function, parameters, arguments, size) \
  REPLACEMENT(void *, function) parameters {             \
    FIND_NEXT(function);                                 \
    return next ? announce(next arguments, size) : NULL; \
  }

INTERPOSE(malloc, (size_t size), (size), size)
INTERPOSE(calloc, (size_t count, size_t size), (count, size), (count * size))
INTERPOSE(realloc, (void *old, size_t size), (old, size), size)
INTERPOSE(aligned_alloc, (size_t align, size_t size), (align, size), size)
INTERPOSE(memalign, (size_t align, size_t size), (align, size), size)

REPLACEMENT(int, posix_memalign)(void **block, size_t align, size_t size) {
  FIND_NEXT(posix_memalign);
  int error = next ? next(block, align, size) : ENOMEM;
  if (!error) announce(*block, size);
  return error;
}
