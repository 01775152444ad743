// Runs the stencil that the first argument names, for as many steps as the second says.
#include "gpu.h"

#include <cilk/cilk.h>

#define INSIDE(i, j) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define FLAT(a) (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]) / 4
#define SQUARE(a) (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4
#define SWAP(a, b) do { __typeof__(a) old = a; a = b, b = old; } while (0)

KERNEL static void affine(double *p, double *q, int n, int steps) {
  double(*a)[n] = (void *)p, (*b)[n] = (void *)q;
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i][j] = SQUARE(a);
    INSIDE(i, j) a[i][j] = SQUARE(b);
  }
}

KERNEL static void swapped(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i * n + j] = FLAT(a);
    SWAP(a, b);
  }
}

KERNEL static void rows(double *p, double *q, int n, int steps) {
  double **a = bytes(n * sizeof *a), **b = bytes(n * sizeof *b);
  for (int i = 0; i < n; i++) a[i] = p + i * n, b[i] = q + i * n;
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i][j] = SQUARE(a);
    SWAP(a, b);
  }
}

KERNEL static void scalar_borders(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
    b[0] = b[1], b[n - 1] = b[n - 2] + t;
    SWAP(a, b);
  }
}

KERNEL static void loop_borders(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i * n + j] = FLAT(a);
    for (int i = 1; i < n - 1; i++) b[i * n] = b[i * n + 1], b[i * n + n - 1] = b[i * n + n - 2];
    for (int j = 0; j < n; j++) b[j] = b[n + j], b[(n - 1) * n + j] = 0;
    SWAP(a, b);
  }
}

KERNEL static void copied_back(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i * n + j] = FLAT(a);
    memcpy(a, b, sizeof *a * n * n);
  }
}

static void step(double *b, const double *a, int n) { INSIDE(i, j) b[i * n + j] = FLAT(a); }

KERNEL static void step_function(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) step(b, a, n), step(a, b, n);
}

KERNEL static void progress(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    INSIDE(i, j) b[i * n + j] = FLAT(a);
    SWAP(a, b);
    printf("%s step %d\n", t & 1 ? "odd" : "even", t);
    fflush(stdout);
  }
}

// Each step overwrites the whole of a new array, which so never has to move.
KERNEL static void temporaries(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    double on_stack[n], *on_heap = calloc(n, sizeof *on_heap);
    for (int i = 0; i < n; i++) on_stack[i] = a[i] + a[i + 1];
    for (int i = 0; i < n; i++) on_heap[i] = on_stack[n - 1 - i] / 2;
    for (int i = 0; i < n; i++) a[i] = on_heap[n - 1 - i] + b[i];
    free(on_heap);
  }
}

KERNEL static void automaton(double *p, double *q, int n, int steps) {
  int *a = ints(n * n), *b = ints(n * n), *rule = ints(8);
  for (int t = 0; t < steps; t++) {
    cilk_for (int i = 1; i < n * n - 1; i++) b[i] = rule[(a[i - 1] + 2 * a[i] + 4 * a[i + 1]) & 7];
    SWAP(a, b);
  }
  *p = *q = a[n];
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = hide(19);
  double *a = doubles(2 * n * n);
#define RUN(stencil) if (!strcmp(argv[1], #stencil)) SHOW(stencil(a, a + n * n, n, atoi(argv[2])), a, 2 * n * n)
  RUN(affine);
  RUN(swapped);
  RUN(rows);
  RUN(scalar_borders);
  RUN(loop_borders);
  RUN(copied_back);
  RUN(step_function);
  RUN(progress);
  RUN(temporaries);
  RUN(automaton);
}
