// A stand-in for managed memory. It is full of rubbish when new or freed, and never used again.
#include "support.h"

#include <assert.h>

static _Alignas(4096) char arena[1 << 22];
static size_t used;
static int live;

static int is_managed(const void *p) { return (uintptr_t)p - (uintptr_t)arena < sizeof arena; }
static size_t *size_of(void *p) { return (size_t *)p - 1; }

void *weft_rt_managed_aligned_alloc(size_t align, size_t bytes) {
  size_t start = (used + 16 + align - 1) / align * align;
  if (bytes > sizeof arena - start) return NULL;
  used = start + bytes;
  live++;
  *size_of(arena + start) = bytes;
  return memset(arena + start, 0xa5, bytes);
}

void weft_rt_managed_free(void *p) {
  if (!is_managed(p)) {
    free(p);
    return;
  }
  assert(*size_of(p) != SIZE_MAX);
  memset(p, 0x5a, *size_of(p));
  *size_of(p) = SIZE_MAX;
  live--;
}

void *weft_rt_managed_variable(size_t bytes, size_t align) { return weft_rt_managed_aligned_alloc(align, bytes); }
void *weft_rt_managed_malloc(size_t bytes) { return weft_rt_managed_aligned_alloc(16, bytes); }
void *weft_rt_managed_calloc(size_t n, size_t size) { return memset(weft_rt_managed_malloc(n * size), 0, n * size); }

void *weft_rt_managed__Znwm(size_t bytes) { return weft_rt_managed_malloc(bytes); }
void *weft_rt_managed__Znam(size_t bytes) { return weft_rt_managed_malloc(bytes); }

// The library's delete is free, and the size that some forms take does not matter.
#define DELETE(symbol) void weft_rt_managed_##symbol(void *) __attribute__((alias("weft_rt_managed_free")))
DELETE(_ZdlPv);
DELETE(_ZdaPv);
DELETE(_ZdlPvm);

int weft_rt_managed_posix_memalign(void **result, size_t align, size_t bytes) {
  return !(*result = weft_rt_managed_aligned_alloc(align, bytes));
}

void *weft_rt_managed_realloc(void *old, size_t bytes) {
  if (old && !is_managed(old)) return realloc(old, bytes);
  void *grown = weft_rt_managed_malloc(bytes);
  if (old) memcpy(grown, old, *size_of(old) < bytes ? *size_of(old) : bytes);
  weft_rt_managed_free(old);
  return grown;
}

void expect_managed(void *p) { assert(is_managed(p)); }
int live_blocks(void) { return live; }
int opaque(int n) { return n; }
void *libc_pointer(void) { return calloc(64, 1); }

void libc_free(void *p) {
  assert(!is_managed(p));
  free(p);
}

void kernel_begin(void) {}
void task_begin(void) {}
void kernel_end(void) {}
