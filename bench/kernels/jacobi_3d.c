// Damped Jacobi for Laplace's equation in a cube, alternating between two halves of one array.
#include "kernel.h"

void relax(int sweeps, int n, double omega, double u[2][n][n][n]) {
  for (int s = 0; s < sweeps; s++) {
    int from = s % 2, to = 1 - from;
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
          double around = u[from][z - 1][y][x] + u[from][z + 1][y][x] + u[from][z][y - 1][x] +
                          u[from][z][y + 1][x] + u[from][z][y][x - 1] + u[from][z][y][x + 1];
          u[to][z][y][x] = (1 - omega) * u[from][z][y][x] + omega / 6 * around;
        }
  }
}

int main(int argc, char **argv) {
  int sweeps = SIZE(5, 250), n = SIZE(21, 130);
  void *u = random_doubles(2 * n * n * n);
  TIMED(relax(sweeps, n, 0.8, u));
  print_hash("u", u, sizeof(double[2][n][n][n]));
}
