// The host and kernels take turns, so that every kind of call of the driver is made with results at stake.
#include "gpu.h"

int main(void) {
  int n = hide(200), *a = ints(4 * n), *b = ints(n);
  for (int t = 1; t < 3; t++) {
    for (int i = 0; i < n * t * t; i += 2) a[i] += t;
    for (int i = 0; i < n; i++) b[i] = a[i] * t;
    printf("%d\n", b[t]);
  }
  show("a", a, 4 * n * sizeof *a);
  show("b", b, n * sizeof *b);
}
