// Nests that share their new code, with constants of their own; and arrays that are compared in a table.
#include <stdio.h>
#define OPAQUE __attribute__((noinline))
enum { N = 70, LONG = 9000 };

#define PRODUCT(name, left, factor, term)                                     \
  OPAQUE void name(int n, const double *a, const double *b, double *c) {      \
    for (int i = 0; i < n; i++)                                               \
      for (int j = 0; j < n; j++) {                                           \
        double s = 0;                                                         \
        for (int k = 0; k < n; k++) s += a[left] * b[k * n + j];              \
        c[i * n + j] = (s + term) * factor;                                   \
      }                                                                       \
  }
PRODUCT(first, i * n + k, 0.3, 0.3)  // remark: product
PRODUCT(second, i * n + k, 0.7, 0.3) // remark: product
PRODUCT(third, i * n + k, 0.3, 0.9)  // remark: product
PRODUCT(turned, k * n + i, 0.3, 0.3) // remark: product

#define NINE(m) m(0) m(1) m(2) m(3) m(4) m(5) m(6) m(7) m(8)
#define LOAD(k) double *to##k = to[k], *from##k = from[k];
#define STEP(k) to##k[i] = from##k[i] / 3 + k;
OPAQUE void many(double **to, double **from, int n) {
  NINE(LOAD)
  for (int i = 0; i < n; i++) { NINE(STEP) } // remark: run-time checks
}

static double a[N * N], b[N * N], c[N * N], pool[18 * LONG];

static void show(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum = sum * 0.9999 + x[i];
  printf("%a\n", sum);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N * N; i++) a[i] = i % 17 / 7.0, b[i] = i % 23 / 9.0;
  void (*products[])(int, const double *, const double *, double *) = {first, second, third, turned};
  for (int i = 0; i < 4; i++) products[i](N - argc, a, b, c), show(c, N * N);

  double *to[9], *from[9];
  for (int overlap = 0; overlap < 3; overlap++) {
    for (int k = 0; k < 9; k++) to[k] = pool + k * LONG, from[k] = pool + (9 + k) * LONG;
    if (overlap == 1) from[8] = to[2] - 1;
    if (overlap == 2) to[7] = to[0] + 5;
    many(to, from, LONG - argc);
    show(pool, 18 * LONG);
  }
}
