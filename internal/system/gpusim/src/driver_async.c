// Page-locked memory, asynchronous copies and events.
//
// The device's side of a copy is made at once. The host's side stays in flight until the host waits for it: a
// target reads as 0xff bytes, and a source must not change. So a missing wait shows.
#include <time.h>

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

struct event {
  bool timed, recorded;
  uint64_t copies_before;
  struct timespec time;
};

static LIST(struct host_range) locked;
static LIST(struct copy) in_flight;
static uint64_t copies_finished;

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

// Finishes copies, in their order, until so many have been finished in all.
static CUresult finish_until(uint64_t count) {
  CUresult result = CUDA_SUCCESS;
  for (; copies_finished < count; copies_finished++) {
    struct copy c = in_flight.at[0];
    memmove(in_flight.at, in_flight.at + 1, --in_flight.count * sizeof c);
    if (c.to_host) memcpy(c.host, c.content, c.size);
    else if (memcmp(c.host, c.content, c.size) != 0)
      result = finding(CUDA_ERROR_INVALID_VALUE, "the source of an asynchronous copy of %zu bytes changed before it was waited for", c.size);
    free(c.content);
  }
  return result;
}

CUresult finish_copies(void) { return finish_until(copies_finished + in_flight.count); }

CUresult order_copy(const void *host, size_t size) {
  for (uint32_t i = in_flight.count; i-- > 0;) {
    struct copy c = in_flight.at[i];
    if ((uintptr_t)host < (uintptr_t)c.host + c.size && (uintptr_t)c.host < (uintptr_t)host + size)
      return finish_until(copies_finished + i + 1);
  }
  return CUDA_SUCCESS;
}

static bool unlock(const void *pointer, bool allocated) {
  for (uint32_t i = 0; i < locked.count; i++) {
    if (locked.at[i].start != (uintptr_t)pointer || locked.at[i].allocated != allocated) continue;
    locked.at[i] = locked.at[--locked.count];
    return true;
  }
  return false;
}

EXPORT CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  if (!pointer || !size || flags > 7) return CUDA_ERROR_INVALID_VALUE;
  if (posix_memalign(pointer, 4096, size)) return CUDA_ERROR_OUT_OF_MEMORY;
  APPEND(locked, (struct host_range){(uintptr_t)*pointer, (uintptr_t)*pointer + size, true});
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemFreeHost(void *pointer) {
  ENTER(NEEDS_CONTEXT);
  if (!unlock(pointer, true)) return finding(CUDA_ERROR_INVALID_VALUE, "%s: cannot free %p", __func__, pointer);
  CUresult result = finish_copies();
  free(pointer);
  return result;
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
  return unlock(pointer, false) ? finish_copies() : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

EXPORT CUresult cuEventCreate(CUevent *event, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  if (!event || flags > (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) return CUDA_ERROR_INVALID_VALUE;
  *event = zeroed(sizeof **event);
  (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  if (!event || !is_stream(stream)) return CUDA_ERROR_INVALID_HANDLE;
  event->recorded = true;
  event->copies_before = copies_finished + in_flight.count;
  clock_gettime(CLOCK_MONOTONIC, &event->time);
  return CUDA_SUCCESS;
}

static CUresult reach(CUevent event) { return event ? finish_until(event->copies_before) : CUDA_ERROR_INVALID_HANDLE; }

EXPORT CUresult cuEventQuery(CUevent event) {
  ENTER(NEEDS_CONTEXT);
  return reach(event);
}

EXPORT CUresult cuEventSynchronize(CUevent event) {
  ENTER(NEEDS_CONTEXT);
  return reach(event);
}

static bool has_time(CUevent event) { return event && event->timed && event->recorded; }

EXPORT CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER(NEEDS_CONTEXT);
  if (!milliseconds) return CUDA_ERROR_INVALID_VALUE;
  if (!has_time(start) || !has_time(end)) return CUDA_ERROR_INVALID_HANDLE;
  if (start->copies_before > copies_finished || end->copies_before > copies_finished) return CUDA_ERROR_NOT_READY;
  *milliseconds = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3f + (float)(end->time.tv_nsec - start->time.tv_nsec) * 1e-6f;
  return CUDA_SUCCESS;
}
