// Over-relaxed Gauss-Seidel for Laplace's equation: in place, so that only a wavefront is parallel.
#include "kernel.h"

enum { MAX = 1200 };
static double u[MAX][MAX];

static void relax(int sweeps, int n, double omega) {
  for (int s = 0; s < sweeps; s++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        u[y][x] += omega * ((u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]) / 4 - u[y][x]);
}

int main(int argc, char **argv) {
  int sweeps = SIZE(6, 100), n = SIZE(75, MAX);
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) u[y][x] = uniform();
  TIMED(relax(sweeps, n, 1.7));
  print_hash("u", u, n * sizeof u[0]);
}
