// D2Q9 lattice Boltzmann flow past a cylinder: BGK collision, periodic streaming and bounce-back.
#include "../kernels/kernel.h"

#define Q 9
#define F(x, y, q) (((x) * ny + (y)) * Q + (q))

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static double equilibrium(int q, double rho, double ux, double uy) {
  double cu = cx[q] * ux + cy[q] * uy;
  return weight[q] * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

void collide(int nx, int ny, const double *f, double *post, const char *solid, double omega) {
  for (int x = 0; x < nx; x++)
    for (int y = 0; y < ny; y++) {
      if (solid[x * ny + y]) {
        for (int q = 0; q < Q; q++) post[F(x, y, q)] = f[F(x, y, opposite[q])];
        continue;
      }
      double rho = 0, ux = 0, uy = 0;
      for (int q = 0; q < Q; q++) {
        rho += f[F(x, y, q)];
        ux += cx[q] * f[F(x, y, q)];
        uy += cy[q] * f[F(x, y, q)];
      }
      ux /= rho;
      uy /= rho;
      for (int q = 0; q < Q; q++) post[F(x, y, q)] = (1 - omega) * f[F(x, y, q)] + omega * equilibrium(q, rho, ux, uy);
    }
}

void stream(int nx, int ny, const double *post, double *f) {
  for (int x = 0; x < nx; x++)
    for (int y = 0; y < ny; y++)
      for (int q = 0; q < Q; q++) f[F(x, y, q)] = post[F((x - cx[q] + nx) % nx, (y - cy[q] + ny) % ny, q)];
}

int main(int argc, char **argv) {
  int nx = SIZE(41, 400), ny = SIZE(23, 150), steps = SIZE(9, 300);
  double *f = malloc(nx * ny * Q * sizeof *f), *post = malloc(nx * ny * Q * sizeof *post);
  char *solid = malloc(nx * ny);
  if (!f || !post || !solid) return 1;
  for (int x = 0; x < nx; x++)
    for (int y = 0; y < ny; y++) {
      int dx = x - nx / 4, dy = y - ny / 2, radius = ny / 8;
      solid[x * ny + y] = dx * dx + dy * dy < radius * radius;
      for (int q = 0; q < Q; q++) f[F(x, y, q)] = equilibrium(q, 1, 0.08, 0.001 * uniform());
    }

  for (int t = 0; t < steps; t++) {
    collide(nx, ny, f, post, solid, 1.7);
    stream(nx, ny, post, f);
  }

  print_hash("f", f, nx * ny * Q * sizeof *f);
}
