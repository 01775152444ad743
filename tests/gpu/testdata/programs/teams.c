// Iterations that have variables, stores and parallel loops of their own, and so take a block each.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void phases(int *out, const int *a, int n, int width) {
  cilk_for (int i = 0; i < n; i++) { // remark: a block of threads for each iteration
    int row[40], bias = out[i * width];
    out[i * width] = 0;
    cilk_for (int j = 0; j < width; j++) row[j] = a[i * width + j] + bias;
    row[0] += row[width - 1];
    cilk_for (int j = 0; j < width; j++) out[i * width + j] += row[width - 1 - j];
  }
}

KERNEL void tree(int *out, const int *a, int n, int width) {
  cilk_for (int i = 0; i < n; i++) { // remark: a block of threads for each iteration
    int sums[width];
    char odd[width + 1];
    cilk_for (int j = 0; j < width; j++) sums[j] = a[i + j], odd[j] = j & i;
    for (int step = 1; step < width; step *= 2)
      cilk_for (int j = 0; j < width - step; j += 2 * step) sums[j] += sums[j + step] + odd[j + step];
    if (i & 1) out[i] = sums[0];
  }
}

KERNEL void ragged(int *out, int n) {
  cilk_for (int i = 0; i < n; i++) { // remark: runs on the GPU
    int length = out[i * 40] % 7;
    cilk_for (int j = 0; j < length; j++)
      cilk_for (int k = 0; k < j; k++) out[i * 40 + j * 6 + k] += length;
    cilk_for (int j = 0; j < i; j++) out[i * 40 + j] ^= 1;
  }
}

KERNEL void four_deep(int n, int out[n][2][3][n]) {
  cilk_for (int i = 0; i < n; i++) // remark: runs on the GPU
    cilk_for (int j = 0; j < 2; j++)
      cilk_for (int k = 0; k < 3; k++)
        cilk_for (int l = 0; l < n; l++) out[i][j][k][l] += i * j + k * l;
}

KERNEL void counted(int *total, const int *a, int n) {
  cilk_for (int i = 0; i < n; i++) { // remark: runs on the GPU
    int count = 0;
    cilk_for (int j = 0; j < 37; j++) __atomic_fetch_add(&count, a[i + j] & 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(total, count, __ATOMIC_RELAXED);
  }
}

int main(void) {
  int *a = ints(400), *out = ints(400);
  for (int width = hide(1); width < 40; width += 16) {
    SHOW(phases(out, a, 5, width), out, 400);
    SHOW(tree(out, a, 5, width), out, 400);
  }
  SHOW(ragged(out, hide(9)), out, 400);
  SHOW(four_deep(hide(5), (void *)out), out, 400);
  SHOW(counted(out, a, hide(5)), out, 400);
}
