// Shortest paths between all pairs of vertices.
#include "kernel.h"

void shorten(int n, int distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        int detour = distance[from][via] + distance[via][to];
        if (detour < distance[from][to]) distance[from][to] = detour;
      }
}

int main(int argc, char **argv) {
  int n = SIZE(71, 1100);
  int(*distance)[n] = zeros(n, sizeof *distance);
  for (int from = 0; from < n; from++)
    for (int to = 0; to < n; to++) distance[from][to] = from == to ? 0 : 1 + (int)(uniform() * 10000);
  TIMED(shorten(n, distance));
  print_hash("distance", distance, n * sizeof *distance);
}
