// U X = B for many right-hand sides, by back substitution.
#include "kernel.h"

void back_substitute(long n, long sides, const double *u, double *x) {
  for (long s = 0; s < sides; s++)
    for (long i = n - 1; i >= 0; i--) {
      for (long j = i + 1; j < n; j++) x[i * sides + s] -= u[i * n + j] * x[j * sides + s];
      x[i * sides + s] /= u[i * n + i];
    }
}

int main(int argc, char **argv) {
  long n = SIZE(70, 1100), sides = SIZE(35, 900);
  double *u = dominant_matrix(n), *x = random_doubles(n * sides);
  TIMED(back_substitute(n, sides, u, x));
  print_hash("x", x, n * sides * sizeof *x);
}
