// Floating-point reductions and histograms, of values whose sums are exact in any order.
// flags: -ffast-math
// check: kernels
#include "../gpu.h"

KERNEL double sum_and_max(const int *a, int n) {
  double sum = 0, most = 0;
  for (int i = 0; i < n; i++) sum += a[i], most = fmax(most, a[i]); // remark: runs on the GPU
  return sum + most;
}

KERNEL void sums(float *restrict up, double *restrict down, const int *a, int n) {
  for (int i = 0; i < n; i++) up[a[i] & 7] += a[i], down[a[i] & 7] -= a[i]; // remark: runs on the GPU
}

KERNEL void maxima(float *restrict most, const int *a, int n) {
  for (int i = 0; i < n; i++) most[a[i] & 7] = fmaxf(most[a[i] & 7], a[i]);
}

int main(void) {
  int n = hide(300), *a = ints(n);
  float up[8] = {1}, most[8] = {2000};
  double down[8] = {3};
  printf("%g\n", sum_and_max(a, n));
  SHOW(sums(up, down, a, n), up, 8);
  SHOW(maxima(most, a, n), most, 8);
  show("down", down, sizeof down);
}
