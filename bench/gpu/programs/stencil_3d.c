// Seven-point diffusion between two grids. The work is one read and one write of each inner point.
#include "measure.h"

static inline void sweep(int n, const double u[n][n][n], double v[n][n][n]) {
  for (int z = 1; z < n - 1; z++) // hot
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        v[z][y][x] = 0.14 * (u[z][y][x] + u[z][y][x - 1] + u[z][y][x + 1] + u[z][y - 1][x] + u[z][y + 1][x] +
                             u[z - 1][y][x] + u[z + 1][y][x]);
}

RIVALLED double diffuse_3d(int rounds, int n, double *u, double *v) {
  return TIME_ROUNDS(rounds, (sweep(n, (void *)u, (void *)v), swap(&u, &v)));
}

int main(int argc, char **argv) {
  int n = SIZE(13, 384);
  double *u = random_doubles(n * n * n), *v = random_doubles(n * n * n);
  MEASURE(2 * sizeof *u * (n - 2) * (n - 2) * (n - 2), "GB/s", diffuse_3d(ROUNDS(100), n, u, v));
  PRINT_RESULT(v, n * n * n);
}
