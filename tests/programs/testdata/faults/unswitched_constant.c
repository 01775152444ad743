// LLVM copies the outer loop for an inner one that never runs, and there rounds the product of two constants by itself.
// flags: -march=native
#include <stdio.h>

__attribute__((noinline)) void scale(float *out, const float *c, int n, int k) {
  for (int i = 0; i < n; i++) {
    float best = 1e9f;
    for (int j = 0; j < k; j++)
      if (c[j] * out[i] < best) best = c[j] * out[i];
    out[i] = best * 0.3f + out[i];
  }
}

static float out[100000], c[1];

int main(void) {
  volatile int n = 100000, k = 0;
  double sum = 0;
  for (int i = 0; i < n; i++) out[i] = i;
  scale(out, c, n, k);
  for (int i = 0; i < n; i++) sum += out[i] * (double)i;
  printf("%a\n", sum);
}
