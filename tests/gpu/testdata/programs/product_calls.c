// A tile repeats results past its edge, from memory that their own threads may have overwritten. No call may see that.
// check: kernels
#include "../gpu.h"

#include <errno.h>

KERNEL void first(int n, int depth, float *restrict c, const float *a) {
  for (int i = 0; i < n; i++) // remark: tiled
    for (int j = 0; j < n; j++) {
      float rest = sqrtf(c[i * n + j]);
      for (int k = 0; k < depth; k++) rest -= a[i * depth + k] * a[k * n + j];
      c[i * n + j] = rest;
    }
}

KERNEL void last(int n, int depth, float *c, const float *a) {
  for (int i = 0; i < n; i++) // remark: tiled
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * a[k * n + j];
      c[i * n + j] = -sqrtf(c[i * n + j]);
    }
}

KERNEL void without_steps(int n, int depth, float *restrict c, const float *a) {
  for (int i = 0; i < n; i++) // remark: tiled
    for (int j = 0; j < n; j++) {
      float scale = sqrtf(i - j), sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * a[k * n + j] * scale;
      c[i * n + j] = sum;
    }
}

static void run(void (*product)(int, int, float *, const float *), int n, int depth) {
  float *c = floats(n * n), *a = floats(n * depth);
  errno = 0;
  product(n, depth, c, a);
  int error = errno;
  SHOW(printf("errno %d\n", error), c, n * n);
}

int main(void) {
  run(first, hide(9), hide(2));
  run(first, hide(130), hide(1));
  run(last, hide(9), hide(2));
  run(without_steps, hide(9), hide(0));
}
