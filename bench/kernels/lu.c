// A = L U in place by Gaussian elimination, without pivoting.
#include "kernel.h"

void eliminate(int n, double *a) {
  for (int pivot = 0; pivot < n - 1; pivot++)
    for (int row = pivot + 1; row < n; row++) {
      double factor = a[row * n + pivot] / a[pivot * n + pivot];
      a[row * n + pivot] = factor;
      for (int col = pivot + 1; col < n; col++) a[row * n + col] -= factor * a[pivot * n + col];
    }
}

int main(int argc, char **argv) {
  int n = SIZE(75, 1900);
  double *a = dominant_matrix(n);
  TIMED(eliminate(n, a));
  print_hash("lu", a, n * n * sizeof *a);
}
