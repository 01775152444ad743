// The chooser puts its report on the edge of an early exit, after which the copy of an iteration must still find that exit.
#include <stdio.h>

__attribute__((noinline)) static int is_small(const double *a, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double v = 0;
      for (int k = 0; k < i && k <= j; k++) v += a[i * n + k] * a[k * n + j];
      if (v > 1e-6) return 0;
    }
  return 1;
}

int main(int argc, char **argv) {
  (void)argv;
  static double a[300 * 300];
  int n = 200 + argc;
  printf("%d\n", is_small(a, n));
  a[150 * n + 3] = a[3 * n + 170] = 1;
  printf("%d\n", is_small(a, n));
}
