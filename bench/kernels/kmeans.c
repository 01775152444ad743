// Steps of Lloyd's k-means: give each point to its nearest centre, then move the centres.
#include <math.h>

#include "kernel.h"

static void assign(int n, int k, int dim, double point[n][dim], double centre[k][dim], int owner[n]) {
  for (int p = 0; p < n; p++) {
    double least = INFINITY;
    for (int c = 0; c < k; c++) {
      double square = 0;
      for (int d = 0; d < dim; d++) square += (point[p][d] - centre[c][d]) * (point[p][d] - centre[c][d]);
      if (square < least) least = square, owner[p] = c;
    }
  }
}

static void recentre(int n, int k, int dim, double point[n][dim], double centre[k][dim], const int owner[n]) {
  int members[k];
  memset(members, 0, sizeof members);
  memset(centre, 0, k * sizeof *centre);
  for (int p = 0; p < n; p++) {
    members[owner[p]]++;
    for (int d = 0; d < dim; d++) centre[owner[p]][d] += point[p][d];
  }
  for (int c = 0; c < k; c++)
    if (members[c] > 0)
      for (int d = 0; d < dim; d++) centre[c][d] /= members[c];
}

void cluster(int steps, int n, int k, int dim, double point[n][dim], double centre[k][dim], int owner[n]) {
  for (int s = 0; s < steps; s++) {
    assign(n, k, dim, point, centre, owner);
    recentre(n, k, dim, point, centre, owner);
  }
}

int main(int argc, char **argv) {
  int steps = SIZE(3, 10), n = SIZE(301, 100000), k = SIZE(7, 50), dim = SIZE(5, 24);
  void *point = random_doubles(n * dim), *centre = random_doubles(k * dim);
  int *owner = zeros(n, sizeof *owner);
  TIMED(cluster(steps, n, k, dim, point, centre, owner));
  print_hash("owner", owner, n * sizeof *owner);
  print_hash("centre", centre, sizeof(double[k][dim]));
}
