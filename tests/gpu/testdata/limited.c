// The program limits its address space.
#include "gpu.h"

#include <sys/resource.h>

KERNEL void fill(int n, int *x) {
  for (int i = 0; i < n; i++) x[i] = i * i;
}

int main(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
  int *x = ints(1000);
  fill(1000, x);
  printf("%d\n", x[999]);
}
