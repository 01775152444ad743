// Runs the loop that the argument names.
#include "gpu.h"

KERNEL static void add(float *restrict a, const float *b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i] + i;
}

// The model counts the inner loop for every element, which spares the simulator that work.
KERNEL static void churn(float *a, int n, int rounds) {
  for (int i = 0; i < n; i++) {
    uint32_t x = i;
    if (a[i] > 0)
      for (int k = 0; k < rounds; k++) x = (x ^ x >> 7) * 2654435761u + k;
    a[i] = x;
  }
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  int n = hide(1 << 20);
  float *a = calloc(2 * n, sizeof *a);
  if (!strcmp(argv[1], "small")) churn(a, hide(8), hide(8));
  if (!strcmp(argv[1], "transfer-bound")) add(a, a + n, n);
  if (!strcmp(argv[1], "compute-bound")) a[7] = 1, churn(a, hide(1 << 14), hide(100000));
  show("a", a, n * sizeof *a);
  free(a);
}
