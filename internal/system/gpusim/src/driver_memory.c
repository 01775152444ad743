// The entry points that allocate, copy and fill memory.
#include "driver.h"
#include "memory.h"

// Returns the region that holds the whole range, or reports that none does and returns NULL.
static struct region *checked_range(const char *entry, CUdeviceptr address, size_t size) {
  struct region *region = region_near(address);
  if (region && holds(region, address, size)) return region;
  finding(CUDA_ERROR_INVALID_VALUE, "%s: invalid range of %zu bytes at %s", entry, size, describe_address(region, address));
  return NULL;
}

static bool is_host_pointer(const char *entry, const void *pointer) {
  if (pointer && (uintptr_t)pointer >> 52 != DEVICE_WINDOW >> 52) return true;
  finding(CUDA_ERROR_INVALID_VALUE, "%s: the host pointer is %s", entry, pointer ? "a device address" : "null");
  return false;
}

static uint8_t *bytes_at(const struct region *region, CUdeviceptr address) { return region->data + (address - region->base); }

static CUresult allocate(CUdeviceptr *address, size_t size, struct region *allocator(uint64_t)) {
  if (!address || !size) return CUDA_ERROR_INVALID_VALUE;
  struct region *region = allocator(size);
  if (!region) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = region->base;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
  ENTER(NEEDS_CONTEXT);
  return allocate(address, size, allocate_device);
}

EXPORT CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST) return CUDA_ERROR_INVALID_VALUE;
  return allocate(address, size, allocate_managed);
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER(NEEDS_CONTEXT);
  if (!address) return CUDA_SUCCESS;
  struct region *region = region_near(address);
  if (!region || region->base != address || region->freed || region->name)
    return finding(CUDA_ERROR_INVALID_VALUE, "%s: cannot free %s", __func__, describe_address(region, address));
  release(region);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER(NEEDS_CONTEXT);
  if (available) *available = free_bytes();
  if (total) *total = settings.memory;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
  ENTER(NEEDS_CONTEXT);
  if (!size) return CUDA_SUCCESS;
  struct region *region = checked_range(__func__, to, size);
  if (!region || !is_host_pointer(__func__, from)) return CUDA_ERROR_INVALID_VALUE;
  memmove(bytes_at(region, to), from, size);
  define(region, to, size);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
  ENTER(NEEDS_CONTEXT);
  if (!size) return CUDA_SUCCESS;
  const struct region *region = checked_range(__func__, from, size);
  if (!region || !is_host_pointer(__func__, to)) return CUDA_ERROR_INVALID_VALUE;
  if (settings.uninit == UNINIT_COPY && region->undefined)
    for (CUdeviceptr at = from; at < from + size; at++)
      if (region->undefined[at - region->base])
        return finding(CUDA_ERROR_INVALID_VALUE, "%s: uninitialised data at %s", __func__, describe_address(region, at));
  memmove(to, bytes_at(region, from), size);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
  ENTER(NEEDS_CONTEXT);
  if (!size) return CUDA_SUCCESS;
  struct region *target = checked_range(__func__, to, size), *source = checked_range(__func__, from, size);
  if (!target || !source) return CUDA_ERROR_INVALID_VALUE;
  memmove(bytes_at(target, to), bytes_at(source, from), size);
  if (target->undefined && source->undefined)
    memmove(target->undefined + (to - target->base), source->undefined + (from - source->base), size);
  else
    define(target, to, size);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t size) {
  ENTER(NEEDS_CONTEXT);
  if (!size) return CUDA_SUCCESS;
  struct region *region = checked_range(__func__, to, size);
  if (!region) return CUDA_ERROR_INVALID_VALUE;
  memset(bytes_at(region, to), value, size);
  define(region, to, size);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation to, unsigned flags, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  if (!is_stream(stream)) return CUDA_ERROR_INVALID_HANDLE;
  if (!size || flags || (to.type != CU_MEM_LOCATION_TYPE_DEVICE && to.type != CU_MEM_LOCATION_TYPE_HOST))
    return CUDA_ERROR_INVALID_VALUE;
  if (to.type == CU_MEM_LOCATION_TYPE_DEVICE && to.id) return CUDA_ERROR_INVALID_DEVICE;
  const struct region *region = checked_range(__func__, address, size);
  return region && is_managed(region) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// Registering only speeds up copies, so the ranges are kept just to answer as the driver does.
struct host_range {
  uintptr_t start, end;
};

static LIST(struct host_range) registered;

EXPORT CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  struct host_range range = {(uintptr_t)pointer, (uintptr_t)pointer + size};
  if (!pointer || range.end <= range.start || flags > 0xf || region_near(range.start)) return CUDA_ERROR_INVALID_VALUE;
  for (uint32_t i = 0; i < registered.count; i++)
    if (range.start < registered.at[i].end && registered.at[i].start < range.end)
      return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  APPEND(registered, range);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostUnregister(void *pointer) {
  ENTER(NEEDS_CONTEXT);
  for (uint32_t i = 0; i < registered.count; i++) {
    if (registered.at[i].start != (uintptr_t)pointer) continue;
    registered.at[i] = registered.at[--registered.count];
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}
