// LLVM regroups an innermost reduction by fmin, and so picks other zeros than the loop's order would.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };
double x[N][N], z[N][N];

__attribute__((noinline)) void least(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = x[i][j] * 0;
      for (int k = 0; k < 20; k++) s = fmin(x[k][j] * 0, s);
      z[i][j] = s;
    }
}

// In a second round, this is beside a reduction of a whole vector.
void beside(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) z[i][j] = fmax(z[i][j] * 0, x[i][j] > 0 ? 0. : -0.);
}

int main(void) {
  volatile int n = N;
  int negative = 0;
  for (int i = 0; i < N * N; i++) x[i / N][i % N] = drand48() - 0.5;
  least(n);
  for (volatile int i = 0; i < N * N; i++) negative += !!signbit(z[i / N][i % N]);
  printf("%d\n", negative);
}
