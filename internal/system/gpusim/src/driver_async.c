// Page-locked memory, and asynchronous copies.
//
// The device's side of a copy is made at once. The host's side stays in flight until the host waits for it: a
// target reads as 0xff bytes, and a source must not change. So a missing wait shows.
#include "driver.h"
#include "memory.h"

struct host_range {
  uintptr_t start, end;
  bool allocated; // by the driver, and not just registered with it
};

struct copy {
  uint8_t *host, *content;
  size_t size;
  bool to_host;
};

static LIST(struct host_range) locked;
static LIST(struct copy) in_flight;

static bool is_locked(const void *pointer, size_t size) {
  for (uint32_t i = 0; i < locked.count; i++)
    if ((uintptr_t)pointer < locked.at[i].end && locked.at[i].start < (uintptr_t)pointer + size) return true;
  return false;
}

// The driver copies pageable memory before it returns.
void queue_copy(void *host, size_t size, bool to_host) {
  if (!size || !is_locked(host, size)) return;
  APPEND(in_flight, (struct copy){host, memcpy(resize(NULL, size), host, size), size, to_host});
  if (to_host) memset(host, 0xff, size);
}

static CUresult finish_first(uint32_t count) {
  CUresult result = CUDA_SUCCESS;
  while (count--) {
    struct copy c = in_flight.at[0];
    memmove(in_flight.at, in_flight.at + 1, --in_flight.count * sizeof c);
    if (c.to_host) memcpy(c.host, c.content, c.size);
    else if (memcmp(c.host, c.content, c.size) != 0)
      result = finding(CUDA_ERROR_INVALID_VALUE, "the source of an asynchronous copy of %zu bytes changed before it was waited for", c.size);
    free(c.content);
  }
  return result;
}

CUresult finish_copies(void) { return finish_first(in_flight.count); }

CUresult order_copy(const void *host, size_t size) {
  for (uint32_t i = in_flight.count; i-- > 0;) {
    struct copy c = in_flight.at[i];
    if ((uintptr_t)host < (uintptr_t)c.host + c.size && (uintptr_t)c.host < (uintptr_t)host + size)
      return finish_first(i + 1);
  }
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  if (!pointer || !size || flags > 7) return CUDA_ERROR_INVALID_VALUE;
  if (posix_memalign(pointer, 4096, size)) return CUDA_ERROR_OUT_OF_MEMORY;
  APPEND(locked, (struct host_range){(uintptr_t)*pointer, (uintptr_t)*pointer + size, true});
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  struct host_range range = {(uintptr_t)pointer, (uintptr_t)pointer + size, false};
  if (!pointer || range.end <= range.start || flags > 0xf || region_near(range.start)) return CUDA_ERROR_INVALID_VALUE;
  if (is_locked(pointer, size)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  APPEND(locked, range);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostUnregister(void *pointer) {
  ENTER(NEEDS_CONTEXT);
  for (uint32_t i = 0; i < locked.count; i++) {
    if (locked.at[i].start != (uintptr_t)pointer || locked.at[i].allocated) continue;
    locked.at[i] = locked.at[--locked.count];
    return finish_copies();
  }
  return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}
