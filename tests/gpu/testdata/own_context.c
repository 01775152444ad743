// The program manages a CUDA context of its own, and weft's kernels leave the current one as it was.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void fill(int n, double *x, double k) {
  for (int i = 0; i < n; i++) x[i] = i * k;
}

int main(void) {
  void *cuda = dlopen(getenv("WEFT_CUDA_DRIVER"), RTLD_NOW), *own, *now;
  int (*init)(unsigned) = dlsym(cuda, "cuInit"), (*retain)(void **, int) = dlsym(cuda, "cuDevicePrimaryCtxRetain");
  int (*get)(void **) = dlsym(cuda, "cuCtxGetCurrent"), (*set)(void *) = dlsym(cuda, "cuCtxSetCurrent");
  double *x = malloc(1000 * sizeof *x);
  init(0);
  retain(&own, 0);
  void *contexts[] = {NULL, own, NULL};
  for (int i = 0; i < 3; i++) {
    set(contexts[i]);
    fill(1000, x, i);
    get(&now);
    printf("%s %g\n", now == contexts[i] ? "kept" : "changed", x[7]);
  }
}
