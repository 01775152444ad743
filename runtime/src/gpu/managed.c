// The malloc family, as glibc defines it, on the managed heap or else on libc's.
#include "managed.h"
#include "abi.h"
#include "caller.h"
#include "driver.h"
#include "managed_heap.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PLAIN_ALIGN = alignof(max_align_t) };

static atomic_bool anything_on_host;

bool weft_rt_nothing_on_host(void) { return !anything_on_host; }

void *weft_rt_from_card(size_t bytes, size_t align) {
  WEFT_PRESERVE(caller);
  return weft_rt_driver_ready() && weft_rt_card.manages_memory ? weft_rt_heap_allocate(bytes, align) : NULL;
}

bool weft_rt_to_card(void *memory) {
  WEFT_PRESERVE(caller);
  return weft_rt_heap_free(memory);
}

void *weft_rt_on_host(void *memory) {
  if (memory && !anything_on_host) anything_on_host = true;
  return memory;
}

static void *fail(int error) {
  errno = error;
  return NULL;
}

static bool is_power_of_two(size_t n) { return n && !(n & (n - 1)); }

void *weft_rt_managed_malloc(size_t bytes) {
  void *memory = weft_rt_from_card(bytes, PLAIN_ALIGN);
  return memory ? memory : weft_rt_on_host(malloc(bytes));
}

void *weft_rt_managed_calloc(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) return fail(ENOMEM);
  void *memory = weft_rt_from_card(bytes, PLAIN_ALIGN);
  return memory ? memset(memory, 0, bytes) : weft_rt_on_host(calloc(count, size));
}

void weft_rt_managed_free(void *memory) {
  if (!memory) return;
  WEFT_PRESERVE(caller);
  if (!weft_rt_heap_free(memory)) free(memory);
}

size_t weft_rt_managed_malloc_usable_size(void *memory) {
  size_t bytes = weft_rt_heap_size(memory);
  return bytes ? bytes : malloc_usable_size(memory);
}

void *weft_rt_managed_realloc(void *old, size_t bytes) {
  if (!old) return weft_rt_managed_malloc(bytes);
  if (!bytes) return weft_rt_managed_free(old), NULL;
  size_t managed = weft_rt_heap_size(old), had = managed ? managed : malloc_usable_size(old);
  if (bytes <= managed && bytes >= managed / 2) return old;
  // A block that grows a little is likely to do so again.
  size_t roomy = bytes > managed && bytes < managed + managed / 4 ? managed + managed / 4 : bytes;
  void *memory = weft_rt_from_card(roomy, PLAIN_ALIGN);
  if (!memory && roomy > bytes) memory = weft_rt_from_card(bytes, PLAIN_ALIGN);
  if (!memory && bytes <= managed) return old;
  if (!memory && !managed) return weft_rt_on_host(realloc(old, bytes));
  if (!memory && !(memory = weft_rt_on_host(malloc(bytes)))) return NULL;
  memcpy(memory, old, had < bytes ? had : bytes);
  weft_rt_managed_free(old);
  return memory;
}

void *weft_rt_managed_reallocarray(void *old, size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? fail(ENOMEM) : weft_rt_managed_realloc(old, bytes);
}

void *weft_rt_managed_memalign(size_t align, size_t bytes) {
  if (align > SIZE_MAX / 2 + 1) return fail(EINVAL);
  size_t power = PLAIN_ALIGN;
  while (power < align) power *= 2;
  void *memory = weft_rt_from_card(bytes, power);
  return memory ? memory : weft_rt_on_host(memalign(power, bytes));
}

void *weft_rt_managed_aligned_alloc(size_t align, size_t bytes) {
  if (!is_power_of_two(align)) { // some versions of libc refuse that, and others round it up
    void *volatile trial = aligned_alloc(align, 1);
    if (!trial) return NULL;
    free(trial);
  }
  return weft_rt_managed_memalign(align, bytes);
}

int weft_rt_managed_posix_memalign(void **result, size_t align, size_t bytes) {
  if (!is_power_of_two(align) || align < sizeof(void *)) return EINVAL;
  void *memory = weft_rt_managed_memalign(align, bytes);
  if (!memory) return ENOMEM;
  *result = memory;
  return 0;
}

void *weft_rt_managed_valloc(size_t bytes) { return weft_rt_managed_memalign((size_t)getpagesize(), bytes); }

void *weft_rt_managed_pvalloc(size_t bytes) {
  size_t page = (size_t)getpagesize();
  return bytes > SIZE_MAX - page ? fail(ENOMEM) : weft_rt_managed_valloc((bytes + page - 1) & -page);
}

void *weft_rt_managed_variable(size_t bytes, size_t align) {
  WEFT_PRESERVE(caller);
  void *memory = weft_rt_managed_memalign(align, bytes);
  if (!memory) weft_rt_fatal("out of memory for a variable of %zu bytes", bytes);
  return memory;
}
