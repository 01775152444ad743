// Usage: launch WORDS GRID BLOCK SHARED < PTX
//
// Launches test(out, fresh, freed) and prints out, which is WORDS 64-bit zeros at first. fresh is 64
// bytes that nothing has written, and freed is an allocation that is gone.
#include "host.h"

int main(int argc, char **argv) {
  unsigned g[3] = {1, 1, 1}, b[3] = {1, 1, 1};
  char *ptx = NULL;
  size_t capacity = 0;
  if (argc != 5 || getdelim(&ptx, &capacity, 0, stdin) < 0) return 2;
  size_t words = (size_t)atol(argv[1]);
  sscanf(argv[2], "%ux%ux%u", g, g + 1, g + 2);
  sscanf(argv[3], "%ux%ux%u", b, b + 1, b + 2);
  unsigned long long *results = malloc(8 * words);

  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr out, fresh, freed;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuModuleLoadData(&module, ptx));
  OK(cuModuleGetFunction(&kernel, module, "test"));
  OK(cuMemAlloc_v2(&freed, 64));
  OK(cuMemFree_v2(freed));
  OK(cuMemAlloc_v2(&fresh, 64));
  OK(cuMemAlloc_v2(&out, 8 * words));
  OK(cuMemsetD8_v2(out, 0, 8 * words));
  void *arguments[] = {&out, &fresh, &freed};
  OK(cuLaunchKernel(kernel, g[0], g[1], g[2], b[0], b[1], b[2], (unsigned)atoi(argv[4]), NULL, arguments, NULL));
  OK(cuCtxSynchronize());
  OK(cuMemcpyDtoH_v2(results, out, 8 * words));
  for (size_t i = 0; i < words; i++) printf("%llx\n", results[i]);
}
