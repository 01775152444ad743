// Lennard-Jones fluid in a periodic box: velocity Verlet, a cut-off and a neighbour list.
#include <math.h>

#include "../kernels/kernel.h"

#define MAX_NEIGHBOURS 160

static const double cutoff = 2.5, skin = 0.3, dt = 0.004;
static int natoms, *count, *neighbours;
static double box, (*pos)[3], (*vel)[3], (*force)[3];

static double separation(int i, int j, double d[3]) {
  double r2 = 0;
  for (int k = 0; k < 3; k++) {
    d[k] = pos[i][k] - pos[j][k];
    d[k] -= box * rint(d[k] / box);
    r2 += d[k] * d[k];
  }
  return r2;
}

static void build_neighbour_list(void) {
  for (int i = 0; i < natoms; i++) {
    count[i] = 0;
    for (int j = 0; j < natoms; j++) {
      double d[3];
      if (j != i && separation(i, j, d) < (cutoff + skin) * (cutoff + skin) && count[i] < MAX_NEIGHBOURS)
        neighbours[i * MAX_NEIGHBOURS + count[i]++] = j;
    }
  }
}

static double compute_forces(void) {
  double potential = 0;
  for (int i = 0; i < natoms; i++) {
    force[i][0] = force[i][1] = force[i][2] = 0;
    for (int n = 0; n < count[i]; n++) {
      double d[3], r2 = separation(i, neighbours[i * MAX_NEIGHBOURS + n], d);
      if (r2 > cutoff * cutoff) continue;
      double inv2 = 1 / r2, inv6 = inv2 * inv2 * inv2;
      for (int k = 0; k < 3; k++) force[i][k] += 48 * inv6 * (inv6 - 0.5) * inv2 * d[k];
      potential += 2 * inv6 * (inv6 - 1);
    }
  }
  return potential;
}

static void half_kick(void) {
  for (int i = 0; i < natoms; i++)
    for (int k = 0; k < 3; k++) vel[i][k] += 0.5 * dt * force[i][k];
}

int main(int argc, char **argv) {
  int side = SIZE(6, 15), steps = SIZE(5, 100);
  natoms = side * side * side;
  box = cbrt(natoms / 0.8442);
  pos = malloc(natoms * sizeof *pos);
  vel = malloc(natoms * sizeof *vel);
  force = malloc(natoms * sizeof *force);
  count = malloc(natoms * sizeof *count);
  neighbours = malloc(natoms * MAX_NEIGHBOURS * sizeof *neighbours);
  if (!pos || !vel || !force || !count || !neighbours) return 1;
  for (int i = 0; i < natoms; i++) {
    int cell[3] = {i % side, i / side % side, i / (side * side)};
    for (int k = 0; k < 3; k++) {
      pos[i][k] = (cell[k] + 0.5) * box / side;
      vel[i][k] = 3 * (uniform() - 0.5);
    }
  }

  build_neighbour_list();
  double potential = compute_forces();
  for (int step = 1; step <= steps; step++) {
    half_kick();
    for (int i = 0; i < natoms; i++)
      for (int k = 0; k < 3; k++) pos[i][k] += dt * vel[i][k];
    if (step % 20 == 0) build_neighbour_list();
    potential = compute_forces();
    half_kick();
  }

  printf("potential %a\n", potential / natoms);
  print_hash("positions", pos, natoms * sizeof *pos);
  print_hash("velocities", vel, natoms * sizeof *vel);
}
