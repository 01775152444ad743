// Maxwell's equations on Yee's grid, transverse magnetic mode, in a metal box with a point source.
#include "kernel.h"

struct fields {
  int nx, ny;
  float *ez, *hx, *hy, *permittivity;
};

void advance(struct fields *f, int steps, float courant) {
  int nx = f->nx, ny = f->ny;
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < nx - 1; x++)
      for (int y = 0; y < ny - 1; y++) {
        f->hx[x * ny + y] -= courant * (f->ez[x * ny + y + 1] - f->ez[x * ny + y]);
        f->hy[x * ny + y] += courant * (f->ez[(x + 1) * ny + y] - f->ez[x * ny + y]);
      }
    for (int x = 1; x < nx - 1; x++)
      for (int y = 1; y < ny - 1; y++) {
        float curl = (f->hy[x * ny + y] - f->hy[(x - 1) * ny + y]) - (f->hx[x * ny + y] - f->hx[x * ny + y - 1]);
        f->ez[x * ny + y] += courant * curl / f->permittivity[x * ny + y];
      }
    f->ez[nx / 2 * ny + ny / 2] += t % 32 < 16 ? 1 : -1;
  }
}

int main(int argc, char **argv) {
  int steps = SIZE(8, 600), nx = SIZE(67, 1000), ny = SIZE(74, 1100), cells = nx * ny;
  struct fields f = {nx, ny, zeros(cells, sizeof(float)), zeros(cells, sizeof(float)),
                     zeros(cells, sizeof(float)), zeros(cells, sizeof(float))};
  for (int i = 0; i < cells; i++) f.ez[i] = uniform() - 0.5, f.permittivity[i] = 1 + uniform();
  TIMED(advance(&f, steps, 0.6f));
  print_hash("ez", f.ez, cells * sizeof *f.ez);
}
