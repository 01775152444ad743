// Runs the time loop that the first argument names, for as many steps as the second says. No step function is inlined.
#include "../gpu.h"
#include "steps.h"

#define SWAP(a, b) do { double *old = a; a = b, b = old; } while (0)

__attribute__((noinline)) static void step_here(const double *restrict a, double *restrict b, int n) {
  INSIDE(i, j) b[i * n + j] = FLAT(a);
  b[0] = b[n + 1];
}

KERNEL static void not_inlined(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    step_here(a, b, n);
    SWAP(a, b);
    printf("step %d\n", t);
    fflush(stdout);
  }
}

KERNEL static void other_file(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    smooth(a, b, n);
    SWAP(a, b);
  }
}

KERNEL static void beside_own(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
    smooth(a, b, n);
    INSIDE(i, j) a[i * n + j] = b[i * n + j] / 2;
  }
}

KERNEL static void third_file(double *a, double *b, int n, int steps) {
  Grid g = {a, b, n};
  for (int t = 0; t < steps; t++) advance(&g);
}

KERNEL static void companions(double *a, double *b, int n, int steps) {
  double *other = doubles(n);
  for (int t = 0; t < steps && !is_late(); t++) {
    smooth(a, b, n);
    other[t] = total(other, n);
  }
  printf("%a\n", total(b, n * n));
}

KERNEL static void in_place(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) blend(a, b, a, n * n);
}

KERNEL static void tables(double *a, double *b, int n, int steps) {
  int side = n / 4, each = side * (side + 1);
  double *memory = doubles(side * each), **box[8];
  for (int i = 0; i < side; i++) box[i] = table_and_rows(memory + i * each, side);
  for (int t = 0; t < steps; t++) sweep(box, side);
  *a = *b = box[side - 1][side - 1][side - 1];
}

KERNEL static void statics(double *a, double *b, int n, int steps) {
  (void)b;
  load(a, n * n);
  for (int t = 0; t < steps; t++) decay();
  save(a);
}

KERNEL static void inspected(double *a, double *b, int n, int steps) {
  Mesh m = {a, b, indices(4 * n * n, n * n), n * n};
  for (int t = 0; t < steps; t++) gather(&m);
}

KERNEL static void regions(double *a, double *b, int n, int steps) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    INSIDE(i, j) b[i * n + j] = FLAT(a);
    SWAP(a, b);
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = hide(19);
  double *a = doubles(2 * n * n);
#define RUN(loop) if (!strcmp(argv[1], #loop)) SHOW(loop(a, a + n * n, n, atoi(argv[2])), a, 2 * n * n)
  RUN(not_inlined);
  RUN(other_file);
  RUN(beside_own);
  RUN(third_file);
  RUN(companions);
  RUN(in_place);
  RUN(tables);
  RUN(statics);
  RUN(inspected);
  RUN(regions);
}
