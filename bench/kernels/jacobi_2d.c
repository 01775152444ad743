// Jacobi's method for Poisson's equation on a plate, swapping two flat buffers.
#include "kernel.h"

static double *relax(int sweeps, int height, int width, const double *f, double *u, double *next) {
  for (int s = 0; s < sweeps; s++) {
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++) {
        int at = y * width + x;
        next[at] = 0.25 * (u[at - width] + u[at + width] + u[at - 1] + u[at + 1] + f[at]);
      }
    double *old = u;
    u = next;
    next = old;
  }
  return u;
}

int main(int argc, char **argv) {
  int sweeps = SIZE(7, 600), height = SIZE(67, 1000), width = SIZE(77, 1100), cells = height * width;
  double *f = random_doubles(cells), *u = zeros(cells, sizeof *u), *next = zeros(cells, sizeof *next);
  TIMED(u = relax(sweeps, height, width, f, u, next));
  print_hash("u", u, cells * sizeof *u);
}
