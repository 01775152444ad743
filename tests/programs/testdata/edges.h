// Arrays beside pages that no lane may touch.
#include <sys/mman.h>
#include <unistd.h>

#include "loops.h"

// fenced returns a copy of some bytes that ends the readable memory, or else starts it.
static inline void *fenced(const void *data, size_t count, int at_end) {
  size_t page = sysconf(_SC_PAGESIZE), size = (count / page + 1) * page;
  char *p = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || mprotect(p + page, size, PROT_READ | PROT_WRITE)) exit(1);
  return memcpy(p + page + (at_end ? size - count : 0), data, count);
}
