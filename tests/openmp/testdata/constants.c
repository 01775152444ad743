// clang sees no constant cross the border of a region or a task. One that did would change these bits.
#include "show.h"
#include <math.h>

enum { N = 3000 };

static void powers(double *y, const double *x, int n, double e, int k) {
  if (n < 100) {
    for (int i = 0; i < n; i++) y[i] += pow(x[i] + 1, e) + (k * 0.1 + x[i]);
    return;
  }
#pragma omp task
  powers(y, x, n / 2, e, k);
#pragma omp task
  powers(y + n / 2, x + n / 2, n - n / 2, e, k);
#pragma omp taskwait
}

int main(int argc, char **argv) {
  (void)argv;
  double *x = numbers(N), *y = numbers(N), e = -1, a = 0.1, b = 0.3, late = argc;
  float few[4];
#pragma omp parallel for firstprivate(a) // remark: runs as fork-join
  for (int i = 0; i < N; i++) y[i] = pow(x[i] + 1, e) + (a * b + x[i]);
  show("shared", y, N * sizeof *y);
#pragma omp parallel
  {
#pragma omp single
    late = 0.5;
#pragma omp for
    for (int i = 0; i < N; i++) y[i] = pow(x[i] + 1, late);
  }
  show("single", y, N * sizeof *y);
#pragma omp parallel for
  for (int i = 0; i < 4; i++) few[i] = sinf(i * 0.37f + 7.1f) + (i * 0.1f + (float)x[i]);
  show("few", few, sizeof few);
#pragma omp parallel
#pragma omp single
  {
    double half = 0.5;
    int three = 3;
#pragma omp task
    for (int i = 0; i < N; i++) y[i] = pow(x[i] + 1, half) + (three * 0.1 + x[i]);
  }
#pragma omp parallel
#pragma omp single
  {
    static const double table[2] = {0.1, 10};
    const double *entry = table;
    double p = 0.1, q = 10;
#pragma omp task shared(p, q)
    y[0] = p * q - argc;
#pragma omp task
    y[1] = entry[0] * entry[1] - argc;
#pragma omp taskwait
  }
  show("task", y, N * sizeof *y);
#pragma omp parallel
#pragma omp single
  powers(y, x, N + 1 - argc, -1, 3);
  show("recursive", y, N * sizeof *y);
}
