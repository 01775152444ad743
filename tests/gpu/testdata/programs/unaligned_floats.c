// Floats behind a file's header of 54 bytes. The CPU copes with them, and a kernel would fault.
// check: kernels
#include "../gpu.h"

KERNEL void scale(int n, float *x) {
  for (int i = 0; i < n; i++) x[i] = x[i] * 2 + 1; // remark: runs on the GPU
}

int main(void) {
  char *file = calloc(1, 56 + 4000);
  for (int header = 54; header <= 56; header += 2) {
    scale(1000, (float *)(file + header));
    printf("%a\n", ((float *)(file + header))[3]);
  }
}
