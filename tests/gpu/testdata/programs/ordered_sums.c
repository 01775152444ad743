// Sums that must keep their order. A kernel finds the terms, and the host adds them.
// check: kernels
#include "../gpu.h"

static double pull(double stretch) { return stretch / sqrt(1 + stretch * stretch); }

KERNEL static double potential(const double *x, int n, int *close) {
  double energy = 0;
  int count = 0;
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    double own = 0;
    for (int j = 0; j < n; j++) own += pull(x[i] - x[j]);
    count += fabs(own) < 9;
    if (i % 3) energy += own * x[i];
  }
  return *close = count, energy;
}

KERNEL static double strain(const double *restrict height, double *restrict next, int n) {
  double total = 0;
  for (int r = 1; r < n - 1; r++) // remark: runs on the GPU
    for (int c = 1; c < n - 1; c++) {
      const double *at = &height[r * n + c];
      double force = pull(at[-1] - *at) + pull(at[1] - *at) + pull(at[-n] - *at) + pull(at[n] - *at);
      next[r * n + c] = *at + force / 4;
      if (force > -1) total += force * force;
    }
  return total;
}

// Each iteration has its own copy of a scratch array that the caller then reads.
KERNEL static void smooth_rows(double *restrict a, double *restrict line, int n) {
  for (int r = 0; r < n; r++) { // remark: runs on the GPU
    for (int c = 0; c < n; c++) line[c] = a[r * n + c];
    for (int c = 1; c < n; c++) a[r * n + c] = (line[c - 1] + line[c]) / 2;
  }
}

int main(void) {
  int n = hide(41), close;
  double *a = doubles(n * n), *b = doubles(n * n);
  printf("%a\n", potential(a, n, &close));
  printf("%d\n", close);
  for (int t = 0; t < 2; t++) printf("%a\n", strain(t ? b : a, t ? a : b, n));
  SHOW(smooth_rows(a, b, n), a, n * n);
  SHOW((void)0, b, n * n);
}
