// Exceptions leave functions whose results are on the device.
// check: kernels
#include "../gpu.h"

#include <vector>

KERNEL static void check(int t) {
  if (t == 2) throw t;
}

KERNEL void passes_through(int *__restrict a, int n) {
  for (int t = 0; t < 5; t++) {
    for (int i = 0; i < n; i++) a[i] += i * t; // remark: runs on the GPU
    check(t);
  }
}

KERNEL int catches(int *a, int n) {
  try {
    for (int t = 0; t < 5; t++) {
      std::vector<int> twice(n);
      for (int i = 0; i < n; i++) twice[i] = 2 * a[i]; // remark: runs on the GPU
      for (int i = 0; i < n; i++) a[i] = twice[n - 1 - i] + 1;
      check(t);
    }
  } catch (int t) {
    return a[t];
  }
  return 0;
}

int main() {
  int n = hide(100), *a = ints(n);
  try {
    passes_through(a, n);
  } catch (int) {
    show("thrown", a, n * sizeof *a);
  }
  SHOW(a[0] += catches(a, n), a, n);
}
