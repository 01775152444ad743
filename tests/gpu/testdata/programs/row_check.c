// The check of a step's rows is made on the host, while the device has the data of the step before.
#include "../gpu.h"

KERNEL static void steps(double ***from, double ***to, int n, int count) {
  for (int t = 0; t < count; t++) {
    double **a = from[t], **b = to[t];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
  }
}

int main(void) {
  int n = hide(19);
  double *cells = doubles(2 * n * n), **a = bytes(n * sizeof *a), **b = bytes(n * sizeof *b), **also_a = bytes(n * sizeof *a);
  for (int i = 0; i < n; i++) also_a[i] = a[i] = cells + i * n, b[i] = cells + (n + i) * n;
  double **from[] = {a, b, a, a, also_a}, **to[] = {b, a, also_a, b, a};
  SHOW(steps(from, to, n, hide(5)), cells, 2 * n * n);
}
