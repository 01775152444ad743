// The change of basis P' A P: two products in a row, on static arrays.
#include "kernel.h"

enum { MAX = 750 };
static double a[MAX][MAX], p[MAX][MAX], ap[MAX][MAX], result[MAX][MAX];

static void change_basis(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) ap[i][j] += a[i][k] * p[k][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) result[i][j] += p[k][i] * ap[k][j];
}

int main(int argc, char **argv) {
  int n = SIZE(67, MAX);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = uniform(), p[i][j] = uniform() - 0.5;
  TIMED(change_basis(n));
  print_hash("result", result, n * sizeof result[0]);
}
