// Tiled products, at sizes that leave most of a tile empty or just spill into a second, small and large.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void in_memory(int m, int n, int depth, double *restrict c, const double *a, const double *b) {
  for (int i = 0; i < m; i++) // remark: tiled
    for (int j = 0; j < n; j++) {
      c[i * n + j] *= 0.5;
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
}

KERNEL void batched(int m, int n, int depth, int *c, const short *a, const int *b) {
  cilk_for (int z = 0; z < 2; z++) // remark: tiled
    cilk_for (int i = 0; i < m; i++)
      cilk_for (int j = 0; j < n; j++) {
        int sum = z, least = 9999;
        for (int k = 0; k < depth; k++) {
          int x = a[k * m + i + z], y = b[j * depth + k];
          sum += x % 100 * y, least = x + y < least ? x + y : least;
        }
        c[(z * m + i) * n + j] = sum - least;
      }
}

int main(void) {
  static const int shapes[][3] = {{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 5, 2}, {5, 1, 2}, {2, 2, 1}, {33, 3, 9}, {2, 130, 3},
                                  {9, 8, 16}, {10, 67, 27}, {131, 129, 17}};
  for (int s = 0; s < 11; s++) {
    int m = hide(shapes[s][0]), n = hide(shapes[s][1]), depth = hide(shapes[s][2]), *whole = ints(2 * m * n);
    double *real = doubles(m * n);
    SHOW(in_memory(m, n, depth, real, doubles(m * depth), doubles(depth * n)), real, m * n);
    SHOW(batched(m, n, depth, whole, bytes(2 * (m * depth + 1)), ints(depth * n)), whole, 2 * m * n);
  }
}
