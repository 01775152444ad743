// Threads that take several iterations each, at counts that leave the last of them fewer.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void line(int n, double *restrict y, const double *x) {
  for (int i = 1; i < n - 1; i++) y[i] += x[i - 1] * x[i + 1]; // remark: runs on the GPU
}

KERNEL void plane(int rows, int n, double *restrict v, const double *u, const int *weight) {
  for (int y = 1; y < rows - 1; y++) // remark: two dimensions
    for (int x = 1; x < n - 1; x++) {
      int at = y * n + x;
      v[at] = u[at - n] + u[at + n] * weight[y] - u[at - 1] + u[at + n + 1] + u[at] + u[weight[y] % 2 * n + x];
    }
}

// The second load of an element must see the first store, through the other pointer.
KERNEL void rereads(int rows, int n, int *a, int *same) {
  cilk_for (int y = 0; y < rows; y++) // remark: two dimensions
    cilk_for (int x = 0; x < n; x++) {
      same[y * n + x] = a[y * n + x] + 1;
      a[y * n + x] *= 3;
    }
}

KERNEL void box(int n, int v[restrict n][n][n], const short u[n][n][n]) {
  for (int z = n - 2; z > 0; z--) // remark: three dimensions
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) v[z][y][x] = u[z - 1][y][x] - u[z + 1][y][x] * 2 + u[z][y + 1][x - 1] + u[z][y][x];
}

int main(void) {
  static const int shapes[][2] = {{0, 5}, {3, 3}, {6, 2}, {6, 7}, {9, 40}, {13, 131}};
  for (int s = 0; s < 6; s++) {
    int rows = hide(shapes[s][0]), n = hide(shapes[s][1]), *whole = ints(rows * n), *cube = ints(rows * rows * rows);
    double *y = doubles(rows * n), *v = doubles(rows * n);
    SHOW(line(rows * n, y, doubles(rows * n)), y, rows * n);
    SHOW(plane(rows, n, v, doubles(rows * n), indices(rows, 9)), v, rows * n);
    SHOW(rereads(rows, n, whole, whole), whole, rows * n);
    SHOW(box(rows, (void *)cube, bytes(2 * rows * rows * rows)), cube, rows * rows * rows);
  }
}
