// Scalars that a rescheduled nest keeps in memory, and that are still on the device when the nest has ended.
// check: kernels
#include "../gpu.h"

static void recur(int n, const double *restrict r, double *restrict y) {
  double z[40], scale = 1, step = 0.01;
  for (int k = 1; k < n; k++) {
    double sum = 0;
    scale = (1 - step * step) * scale;
    for (int i = 0; i < k; i++) sum += r[k - i - 1] * y[i];
    step = sum / (scale + 1e4);
    for (int i = 0; i < k; i++) z[i] = y[i] + step * y[k - i - 1];
    for (int i = 0; i < k; i++) y[i] = z[i];
    y[k] = step;
  }
}

int main(void) {
  double r[40], y[40] = {0.5};
  for (int i = 0; i < 40; i++) r[i] = 1.0 / (i + 3);
  recur(hide(40), r, y);
  for (int i = 0; i < 40; i++) printf("%a\n", y[i]);
}
