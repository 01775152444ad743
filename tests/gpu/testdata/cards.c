// Runs a kernel, and prints the cards that the process has a context on.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void fill(int n, double *x, double k) {
  for (int i = 0; i < n; i++) x[i] = i * k;
}

int main(void) {
  double *x = malloc(1000 * sizeof *x);
  fill(1000, x, 2);
  printf("%g on", x[7]);
  void *cuda = dlopen(getenv("WEFT_CUDA_DRIVER"), RTLD_NOW);
  int (*state)(int, unsigned *, int *) = dlsym(cuda, "cuDevicePrimaryCtxGetState");
  unsigned flags;
  for (int card = 0, active; state(card, &flags, &active) == 0; card++)
    if (active) printf(" %d", card);
}
