// Checks the driver's answers. Runs with WEFT_GPUSIM_ON_ERROR=return, WEFT_GPUSIM_MEMORY=1M,
// and two devices, the second of which has a watchdog.
#include <assert.h>
#include <fenv.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

#define HEADER ".version 6.3\n.target sm_75\n.address_size 64\n"

static const char divide[] = HEADER ".global .f32 divisor = 0f40000000;\n"
                                    ".entry divide(.param .u64 p) { .reg .b64 a; .reg .f32 x, y; ld.param.u64 a, [p];\n"
                                    "ld.f32 x, [a]; ld.global.f32 y, [divisor]; div.rn.f32 x, x, y; st.f32 [a], x; }";

static CUcontext context;

static void *other_thread(void *unused) {
  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxSynchronize());
  OK(cuCtxSetCurrent(context));
  OK(cuCtxSynchronize());
  OK(cuCtxSetCurrent(NULL));
  return unused;
}

static void start(void) {
  CUdevice device;
  int value;
  GIVES(CUDA_ERROR_NOT_INITIALIZED, cuDeviceGet(&device, 0));
  OK(cuInit(0));
  GIVES(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet(&device, 2));
  for (int i = 0; i < 2; i++) {
    OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, i));
    assert(value == i);
    OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, i));
    assert(value == 64);
  }
  OK(cuDeviceGet(&device, 0));
  OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  assert(value == 5);
  OK(cuDevicePrimaryCtxRetain(&context, device));
  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxSynchronize());
  OK(cuCtxSetCurrent(context));
  pthread_t thread;
  assert(pthread_create(&thread, NULL, other_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
  OK(cuCtxSynchronize());
  if (fork() == 0) _exit(cuCtxSynchronize());
  assert(wait(&value) > 0 && WEXITSTATUS(value) == CUDA_ERROR_NOT_INITIALIZED);
}

// The operating system refuses to read from an address at which the host would fault.
static int host_can_read(CUdeviceptr address) {
  int ends[2];
  assert(pipe(ends) == 0);
  return write(ends[1], (void *)address, 1) == 1;
}

static void memory(void) {
  CUdeviceptr a, b;
  size_t available, total;
  char text[8] = "";
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAlloc_v2(&a, 0));
  GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc_v2(&a, SIZE_MAX));
  OK(cuMemAlloc_v2(&a, 768 << 10));
  OK(cuMemGetInfo_v2(&available, &total));
  assert(available == 256 << 10 && total == 1 << 20 && a % 256 == 0 && !host_can_read(a));
  GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemAllocManaged(&b, 512 << 10, CU_MEM_ATTACH_GLOBAL));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree_v2(a + 8));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree_v2((CUdeviceptr)text));
  OK(cuMemFree_v2(a));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree_v2(a));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpyDtoH_v2(text, a, 1));

  OK(cuMemAllocManaged(&b, 512 << 10, CU_MEM_ATTACH_GLOBAL));
  assert(host_can_read(b) && *(char *)b != 0);
  int status;
  if (fork() == 0) _exit(host_can_read(b));
  assert(wait(&status) > 0 && status == 0);
  OK(cuMemAlloc_v2(&a, 8));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpyHtoD_v2(a + 1, "1234567", 8));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpyHtoD_v2(a, (void *)a, 8));
  OK(cuMemcpyHtoD_v2(a, "1234567", 8));
  OK(cuMemsetD8_v2(a + 2, '-', 3));
  OK(cuMemcpyDtoD_v2(b, a, 8));
  OK(cuMemcpyDtoH_v2(text, a, 8));
  assert(strcmp(text, "12---67") == 0 && strcmp(text, (char *)b) == 0);

  CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  OK(cuMemPrefetchAsync_v2(b, 8, device, 0, NULL));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemPrefetchAsync_v2(a, 8, device, 0, NULL));
  OK(cuMemHostRegister_v2(text, 8, 0));
  GIVES(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister_v2(text + 4, 2, 0));
  OK(cuMemHostUnregister(text));
  GIVES(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(text));
}

static void asynchronous_copies(void) {
  CUdeviceptr a;
  char *locked;
  OK(cuMemAlloc_v2(&a, 4));
  OK(cuMemHostAlloc((void **)&locked, 8, 0));
  OK(cuMemcpyHtoDAsync_v2(a, strcpy(locked, "abc"), 4, NULL));
  OK(cuMemcpyDtoHAsync_v2(locked + 4, a, 4, NULL));
  assert(locked[4] != 'a');
  OK(cuCtxSynchronize());
  assert(locked[4] == 'a');
  OK(cuMemcpyHtoDAsync_v2(a, locked, 4, NULL));
  locked[0] = 'x';
  GIVES(CUDA_ERROR_INVALID_VALUE, cuCtxSynchronize());
}

static void bad_modules(void) {
  CUmodule module;
  char log[100];
  CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadDataEx(&module, HEADER ".entry k() { weave; }", 2, names, values));
  assert(strcmp(log, "kernel k, PTX line 4: unknown instruction 'weave'") == 0);
  GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module, ".version 8.0\n.target sm_90\n.address_size 64\n"));
  GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuModuleLoadData(&module, HEADER ".global .b8 big[2000000];"));
  for (size_t length = (size_t)(strstr(divide, ".entry") - divide) + 1; length < strlen(divide); length++)
    GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module, strndup(divide, length)));
}

static CUresult launch(CUfunction kernel, void *pointer) {
  return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&pointer}, NULL);
}

static void kernels(void) {
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr divisor, managed;
  size_t size;
  OK(cuModuleLoadData(&module, divide));
  OK(cuModuleGetFunction(&kernel, module, "divide"));
  OK(cuModuleUnload(module));
  GIVES(CUDA_ERROR_INVALID_HANDLE, launch(kernel, NULL));

  OK(cuModuleLoadData(&module, divide));
  GIVES(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&kernel, module, "divisor"));
  OK(cuModuleGetFunction(&kernel, module, "divide"));
  OK(cuModuleGetGlobal_v2(&divisor, &size, module, "divisor"));
  OK(cuMemcpyHtoD_v2(divisor, &(float){3}, size));
  OK(cuMemAllocManaged(&managed, sizeof(float), CU_MEM_ATTACH_GLOBAL));
  float *x = (float *)managed, on_host = 1;
  *x = 1;
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_DOWNWARD);
  OK(launch(kernel, x));
  OK(cuCtxSynchronize());
  assert(*x == 0x1.555556p-2f && fegetround() == FE_DOWNWARD && !fetestexcept(FE_INEXACT));

  OK(launch(kernel, &on_host));
  GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
  GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemAlloc_v2(&managed, 8));
}

static void attributes(void) {
  CUmodule module;
  CUfunction kernel;
  int threads, shared;
  OK(cuModuleLoadData(&module, HEADER ".entry k() .maxntid 16, 4 { .shared .b8 s[40]; st.shared.u8 [s], 0; }"));
  OK(cuModuleGetFunction(&kernel, module, "k"));
  OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));
  OK(cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel));
  assert(threads == 64 && shared == 40);
}

int main(void) {
  start();
  attributes();
  memory();
  asynchronous_copies();
  bad_modules();
  kernels();
}
