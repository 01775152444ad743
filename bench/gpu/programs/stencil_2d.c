// Five-point diffusion between two grids. The work is one read and one write of each inner point.
#include "measure.h"

static inline void sweep(int n, const double *u, double *v) {
  for (int y = 1; y < n - 1; y++) // hot
    for (int x = 1; x < n - 1; x++) {
      int at = y * n + x;
      v[at] = 0.2 * (u[at] + u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
    }
}

RIVALLED double diffuse_2d(int rounds, int n, double *u, double *v) {
  return TIME_ROUNDS(rounds, (sweep(n, u, v), swap(&u, &v)));
}

int main(int argc, char **argv) {
  int n = SIZE(43, 8192);
  double *u = random_doubles(n * n), *v = random_doubles(n * n);
  MEASURE(2 * sizeof *u * (n - 2) * (n - 2), "GB/s", diffuse_2d(ROUNDS(100), n, u, v));
  PRINT_RESULT(v, n * n);
}
