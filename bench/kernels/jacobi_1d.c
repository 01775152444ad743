// Jacobi's method for -u'' = f, with a copy back after each sweep.
#include "kernel.h"

void relax(int sweeps, int n, const double *f, double *u, double *next) {
  for (int s = 0; s < sweeps; s++) {
    for (int i = 1; i + 1 < n; i++) next[i] = (u[i - 1] + u[i + 1] + f[i]) / 2;
    for (int i = 1; i + 1 < n; i++) u[i] = next[i];
  }
}

int main(int argc, char **argv) {
  int sweeps = SIZE(9, 2200), n = SIZE(1003, 400000);
  double *f = random_doubles(n), *u = random_doubles(n), *next = zeros(n, sizeof *next);
  TIMED(relax(sweeps, n, f, u, next));
  print_hash("u", u, n * sizeof *u);
}
