// All that weft uses of the CUDA driver's interface, so that building needs no toolkit. A test
// includes cuda.h first, and holds each table against it.
#ifndef WEFT_GPU_CUDA_H
#define WEFT_GPU_CUDA_H

#include <stddef.h>

#define WEFT_CUDA_TYPES(X) \
  X(CUresult, unsigned) \
  X(CUdevice_attribute, unsigned) \
  X(CUfunction_attribute, unsigned) \
  X(CUjit_option, unsigned) \
  X(CUdevice, int) \
  X(CUdeviceptr, unsigned long long) \
  X(CUcontext, struct CUctx_st *) \
  X(CUmodule, struct CUmod_st *) \
  X(CUfunction, struct CUfunc_st *) \
  X(CUstream, struct CUstream_st *)

#define WEFT_CUDA_CONSTANTS(X) \
  X(CUDA_SUCCESS, 0) \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUDA_ERROR_DEINITIALIZED, 4) \
  X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20) \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36) \
  X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 87) \
  X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89) \
  X(CU_COMPUTEMODE_PROHIBITED, 2) \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
  X(CU_JIT_ERROR_LOG_BUFFER, 5) \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
  X(CU_MEM_ATTACH_GLOBAL, 1)

// The name, what the library's symbol adds to it, and the parameters.
#define WEFT_CUDA_FUNCTIONS(X) WEFT_CUDA_CURRENT_FUNCTIONS(X) WEFT_CUDA_SUPERSEDED_FUNCTIONS(X)

#define WEFT_CUDA_CURRENT_FUNCTIONS(X) \
  X(cuGetErrorName, "", (CUresult, const char **)) \
  X(cuInit, "", (unsigned)) \
  X(cuDriverGetVersion, "", (int *)) \
  X(cuDeviceGetCount, "", (int *)) \
  X(cuDeviceGet, "", (CUdevice *, int)) \
  X(cuDeviceGetAttribute, "", (int *, CUdevice_attribute, CUdevice)) \
  X(cuDeviceTotalMem, "_v2", (size_t *, CUdevice)) \
  X(cuDevicePrimaryCtxRetain, "", (CUcontext *, CUdevice)) \
  X(cuCtxGetCurrent, "", (CUcontext *)) \
  X(cuCtxSetCurrent, "", (CUcontext)) \
  X(cuCtxSynchronize, "", (void)) \
  X(cuModuleLoadDataEx, "", (CUmodule *, const void *, unsigned, CUjit_option *, void **)) \
  X(cuModuleGetFunction, "", (CUfunction *, CUmodule, const char *)) \
  X(cuModuleGetGlobal, "_v2", (CUdeviceptr *, size_t *, CUmodule, const char *)) \
  X(cuFuncGetAttribute, "", (int *, CUfunction_attribute, CUfunction)) \
  X(cuLaunchKernel, "", \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **)) \
  X(cuMemAlloc, "_v2", (CUdeviceptr *, size_t)) \
  X(cuMemAllocManaged, "", (CUdeviceptr *, size_t, unsigned)) \
  X(cuMemFree, "_v2", (CUdeviceptr)) \
  X(cuMemGetInfo, "_v2", (size_t *, size_t *)) \
  X(cuMemHostAlloc, "", (void **, size_t, unsigned)) \
  X(cuMemcpyHtoDAsync, "_v2", (CUdeviceptr, const void *, size_t, CUstream)) \
  X(cuMemcpyDtoHAsync, "_v2", (void *, CUdeviceptr, size_t, CUstream)) \
  X(cuMemcpyHtoD, "_v2", (CUdeviceptr, const void *, size_t)) \
  X(cuMemcpyDtoH, "_v2", (void *, CUdeviceptr, size_t)) \
  X(cuMemcpyDtoD, "_v2", (CUdeviceptr, CUdeviceptr, size_t))

// Every driver has the first version of these, and only recent ones have the second.
#define WEFT_CUDA_SUPERSEDED_FUNCTIONS(X) \
  X(cuMemPrefetchAsync, "", (CUdeviceptr, size_t, CUdevice, CUstream))

#ifndef CUDA_VERSION
#define WEFT_TYPEDEF(name, type) typedef type name;
#define WEFT_ENUMERATOR(name, value) name = value,
WEFT_CUDA_TYPES(WEFT_TYPEDEF)
enum { WEFT_CUDA_CONSTANTS(WEFT_ENUMERATOR) };
#endif

#define WEFT_POINTER_TO(name, suffix, parameters) CUresult(*name) parameters;
struct weft_cuda {
  WEFT_CUDA_FUNCTIONS(WEFT_POINTER_TO)
};

enum { WEFT_DEVICE_ALIGN = 256 }; // of every allocation

#endif
