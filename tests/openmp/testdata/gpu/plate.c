#include "../show.h"

int main(int argc, char **argv) {
  (void)argv;
  int n = 40 + argc;
  long warm = 0;
  double *u = numbers(n * n), *v = numbers(n * n);
  for (int t = 0; t < 8; t++) {
#pragma omp parallel for collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) v[i * n + j] = 0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j]);
    double *old = u;
    u = v, v = old;
  }
#pragma omp parallel for reduction(+ : warm)
  for (int i = 0; i < n * n; i++) warm += u[i] > 0.2;
  printf("%ld\n", warm);
  show("u", u, n * n * sizeof *u);
}
