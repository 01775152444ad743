// The driver's state, error injection, and the entry points for the device and its context.
#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { MULTIPROCESSORS = 4, CLOCK_KHZ = 1980000, MEMORY_CLOCK_KHZ = 2619000, MEMORY_BUS_BITS = 5120 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t initialised_by;

static struct context {
  unsigned references;
} primary[MAX_DEVICES];

static CUresult broken; // as on a GPU, for all of the process's contexts

static _Thread_local CUcontext current;

void break_context(CUresult result) { broken = result; }

static bool breaks_context(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

static bool is_chosen(const char *entry) {
  const char *chosen = settings.inject.entry;
  size_t length = strlen(chosen);
  if (strcmp(chosen, "*") == 0) return true;
  return strncmp(entry, chosen, length) == 0 && (!entry[length] || strcmp(entry + length, "_v2") == 0);
}

static bool injects(const char *entry) {
  static uint64_t calls;
  return settings.inject.call && is_chosen(entry) && ++calls == settings.inject.call;
}

CUresult enter_driver(const char *entry, enum need need) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  pthread_mutex_lock(&lock);
  bool inject = injects(entry);
  if (settings.trace) dprintf(2, "weft gpusim: %s%s\n", entry, inject ? " (injected error)" : "");
  if (inject) {
    if (breaks_context(settings.inject.result)) break_context(settings.inject.result);
    return settings.inject.result;
  }
  if (need == NEEDS_NOTHING) return CUDA_SUCCESS;
  if (initialised_by != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  if (need == NEEDS_INIT) return CUDA_SUCCESS;
  return current && current->references ? broken : CUDA_ERROR_INVALID_CONTEXT;
}

void leave_driver(const CUresult *refusal) {
  (void)refusal;
  pthread_mutex_unlock(&lock);
}

EXPORT CUresult cuGetErrorName(CUresult error, const char **name) {
  if (!name) return CUDA_ERROR_INVALID_VALUE;
  *name = result_name(error);
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuGetErrorString(CUresult error, const char **text) { return cuGetErrorName(error, text); }

EXPORT CUresult cuInit(unsigned flags) {
  ENTER(NEEDS_NOTHING);
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  if (!settings.devices) return CUDA_ERROR_NO_DEVICE;
  if (!initialised_by) initialised_by = getpid();
  return initialised_by == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED; // not in a forked child
}

static CUresult answer(int *to, CUdevice device, int value) {
  if (!to) return CUDA_ERROR_INVALID_VALUE;
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  *to = value;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDriverGetVersion(int *version) {
  ENTER(NEEDS_NOTHING);
  if (!version) return CUDA_ERROR_INVALID_VALUE;
  *version = settings.driver_version;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetCount(int *count) {
  ENTER(NEEDS_INIT);
  return answer(count, 0, settings.devices);
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER(NEEDS_INIT);
  return answer(device, ordinal, ordinal);
}

EXPORT CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!name || length <= 0) return CUDA_ERROR_INVALID_VALUE;
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  snprintf(name, (size_t)length, "weft gpusim");
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!bytes) return CUDA_ERROR_INVALID_VALUE;
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  *bytes = settings.memory;
  return CUDA_SUCCESS;
}

int device_attribute(CUdevice device, CUdevice_attribute attribute) {
  for (unsigned i = settings.attribute_count; i-- > 0;) {
    struct attribute_setting s = settings.attributes[i];
    if (s.attribute == (int)attribute && (s.device < 0 || s.device == device)) return s.value;
  }
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return MAX_BLOCK_THREADS;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return MAX_BLOCK_Z;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return MAX_GRID_X;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return MAX_GRID_YZ;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return MAX_SHARED_BYTES;
  case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return MAX_CONST_BYTES;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return WARP_SIZE;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return MULTIPROCESSORS;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return CLOCK_KHZ;
  case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return MEMORY_CLOCK_KHZ;
  case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return MEMORY_BUS_BITS;
  case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return 2;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return ARCHITECTURE / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return ARCHITECTURE % 10;
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return 1;
  case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
  case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return 0;
  default: return -1;
  }
}

EXPORT CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(NEEDS_INIT);
  int known = device_attribute(device, attribute);
  if (known < 0) return finding(CUDA_ERROR_INVALID_VALUE, "%s: attribute %u is not simulated", __func__, attribute);
  return answer(value, device, known);
}

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!context) return CUDA_ERROR_INVALID_VALUE;
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  primary[device].references++;
  *context = &primary[device];
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  if (!primary[device].references) return CUDA_ERROR_INVALID_CONTEXT;
  primary[device].references--;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  ENTER(NEEDS_INIT);
  if (!flags) return CUDA_ERROR_INVALID_VALUE;
  *flags = 0;
  return answer(active, device, is_device(device) && primary[device].references);
}

EXPORT CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER(NEEDS_INIT);
  if (context && (uintptr_t)context - (uintptr_t)primary >= sizeof primary) return CUDA_ERROR_INVALID_CONTEXT;
  current = context;
  return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *context) {
  ENTER(NEEDS_INIT);
  if (!context) return CUDA_ERROR_INVALID_VALUE;
  *context = current;
  return CUDA_SUCCESS;
}

// A kernel has run by the time its launch returns, so all that is left is to deliver its error, and the copies.
EXPORT CUresult cuCtxSynchronize(void) {
  ENTER(NEEDS_CONTEXT);
  return finish_copies();
}

EXPORT CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  return is_stream(stream) ? finish_copies() : CUDA_ERROR_INVALID_HANDLE;
}
