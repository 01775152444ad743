// A kernel may overwrite the index that it has loaded.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void translate(int *restrict a, const int *restrict table, int n) {
  for (int i = 0; i < n; i++) a[i] = table[a[i]]; // remark: runs on the GPU
}

// What a thread past the edge of a tile would load here is no index any more.
KERNEL void add_product(int n, int *c, const int *a, const int *table) {
  cilk_for (int i = 0; i < n; i++) // remark: in two dimensions
    cilk_for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
      int *result = &c[i * n + j];
      *result = table[*result] + sum;
    }
}

int main(void) {
  int n = hide(100), *a = ints(n), *table = ints(1000);
  SHOW(translate(a, table, n), a, n);
  SHOW(translate(a, table, n), a, n);
  SHOW(add_product(hide(5), a, ints(25), table), a, n);
}
