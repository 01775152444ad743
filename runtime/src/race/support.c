#include "support.h"
#include "../system/spin.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern char __libc_single_threaded __attribute__((weak)); // from glibc 2.32

static atomic_bool tables;
static WEFT_RACE_LOCAL volatile bool holding;

static void *checked(void *mapping) {
  static const char message[] = "weft: error: the race detector is out of memory\n";
  if (mapping != MAP_FAILED) return mapping;
  (void)!write(2, message, sizeof message - 1);
  abort();
}

void *weft_rt_race_map(size_t size) {
  return checked(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

void *weft_rt_race_grow(void *array, size_t *capacity, size_t index, size_t size) {
  enum { FIRST_CAPACITY = 4096 };
  size_t old = *capacity, grown = old ? old : FIRST_CAPACITY;
  while (grown <= index) grown *= 2;
  array = old ? checked(mremap(array, old * size, grown * size, MREMAP_MAYMOVE)) : weft_rt_race_map(grown * size);
  *capacity = grown;
  return array;
}

bool weft_rt_race_lock(void) {
  if (holding) return false;
  holding = true;
  if (!&__libc_single_threaded || !__libc_single_threaded) weft_lock(&tables);
  return true;
}

void weft_rt_race_unlock(void) {
  weft_unlock(&tables);
  holding = false;
}

static void before_fork(void) { weft_rt_race_lock(); }

__attribute__((constructor(101))) static void survive_forks(void) {
  pthread_atfork(before_fork, weft_rt_race_unlock, weft_rt_race_unlock);
}
