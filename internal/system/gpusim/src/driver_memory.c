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

static CUresult upload(const char *entry, CUdeviceptr to, const void *from, size_t size) {
  if (!size) return CUDA_SUCCESS;
  struct region *region = checked_range(entry, to, size);
  if (!region || !is_host_pointer(entry, from)) return CUDA_ERROR_INVALID_VALUE;
  memmove(bytes_at(region, to), from, size);
  define(region, to, size);
  return CUDA_SUCCESS;
}

static CUresult download(const char *entry, void *to, CUdeviceptr from, size_t size) {
  if (!size) return CUDA_SUCCESS;
  const struct region *region = checked_range(entry, from, size);
  if (!region || !is_host_pointer(entry, to)) return CUDA_ERROR_INVALID_VALUE;
  if (settings.uninit == UNINIT_COPY && region->undefined)
    for (CUdeviceptr at = from; at < from + size; at++)
      if (region->undefined[at - region->base])
        return finding(CUDA_ERROR_INVALID_VALUE, "%s: uninitialised data at %s", entry, describe_address(region, at));
  memmove(to, bytes_at(region, from), size);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
  ENTER(NEEDS_CONTEXT);
  CUresult result = finish_copies();
  return result ? result : upload(__func__, to, from, size);
}

EXPORT CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
  ENTER(NEEDS_CONTEXT);
  CUresult result = finish_copies();
  return result ? result : download(__func__, to, from, size);
}

EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  CUresult result = is_stream(stream) ? order_copy(from, size) : CUDA_ERROR_INVALID_HANDLE;
  if (!result) result = upload(__func__, to, from, size);
  if (!result) queue_copy((void *)from, size, false);
  return result;
}

EXPORT CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  CUresult result = is_stream(stream) ? order_copy(to, size) : CUDA_ERROR_INVALID_HANDLE;
  if (!result) result = download(__func__, to, from, size);
  if (!result) queue_copy(to, size, true);
  return result;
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

static CUresult prefetch(const char *entry, CUdeviceptr address, size_t size, CUdevice to, CUstream stream) {
  if (!is_stream(stream)) return CUDA_ERROR_INVALID_HANDLE;
  if (!size) return CUDA_ERROR_INVALID_VALUE;
  if (to != CU_DEVICE_CPU && (!is_device(to) || !device_attribute(to, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)))
    return CUDA_ERROR_INVALID_DEVICE;
  const struct region *region = checked_range(entry, address, size);
  return region && is_managed(region) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice to, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  return prefetch(__func__, address, size, to, stream);
}

EXPORT CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation to, unsigned flags, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  if (flags || (to.type != CU_MEM_LOCATION_TYPE_DEVICE && to.type != CU_MEM_LOCATION_TYPE_HOST)) return CUDA_ERROR_INVALID_VALUE;
  return prefetch(__func__, address, size, to.type == CU_MEM_LOCATION_TYPE_HOST ? CU_DEVICE_CPU : to.id, stream);
}
