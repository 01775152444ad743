// Jacobi's iteration on rows of pointers, copied back after each sweep, until the greatest change is small.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double **plate(int n) {
  double **rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = calloc(n, sizeof **rows);
  return rows;
}

int main(int argc, char **argv) {
  (void)argv; // any argument asks for the small size
  int n = argc > 1 ? 35 : 702, most = argc > 1 ? 40 : 1200, sweeps = 0;
  double **old = plate(n), **fresh = plate(n), change = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) old[i][j] = i == 0 ? 100 : j == 0 ? 30 : 10;
  while (change > 1e-4 && sweeps < most) {
    change = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        fresh[i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 4;
        double d = fabs(fresh[i][j] - old[i][j]);
        if (d > change) change = d;
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) old[i][j] = fresh[i][j];
    sweeps++;
  }
  printf("%d %a %a\n", sweeps, change, old[n / 20][n / 2]);
}
