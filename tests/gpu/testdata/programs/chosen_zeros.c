// A choice between two zeros keeps the sign that its comparison picks, which a GPU's maximum would not.
// check: kernels
#include "../gpu.h"

KERNEL void choose(int n, double (*restrict y)[6], const double *x, const int *whole) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    double v = x[i], w = whole[i];
    float narrow = v;
    y[i][0] = v > -0.0 ? v : -0.0;
    y[i][1] = v < 0.0 ? v : 0.0;
    y[i][2] = v >= 0.0 ? v : 0.0;
    y[i][3] = narrow <= -0.0f ? narrow : -0.0f;
    y[i][4] = v < w ? v : w;
    if (v > -0.0) y[i][5] = v;
    else y[i][5] = -0.0;
  }
}

int main(void) {
  double x[] = {0.0, -0.0, 1.5, -1.5}, y[4][6];
  int whole[4] = {0};
  choose(hide(4), y, x, whole);
  for (int i = 0; i < 24; i++) printf("%a\n", y[i / 6][i % 6]);
}
