// Without the promises that signed arithmetic does not wrap, and that types tell memory apart.
// check: parallel
// flags: -fweft-disable=polyhedral -fwrapv -fno-strict-aliasing
#include <limits.h>

#include "loops.h"

struct matrix {
  size_t rows, columns;
  double *cells;
};

KERNEL void normalise(struct matrix *m) {
  for (size_t i = 0; i < m->rows; i++) { // remark: run-time checks
    double sum = 0;
    for (size_t j = 0; j < m->columns; j++) sum += m->cells[i * m->columns + j] += 1;
    for (size_t j = 0; j < m->columns; j++) m->cells[i * m->columns + j] /= sum;
  }
}

int size;
double *source, *target;

KERNEL void transpose(void) {
  for (int i = 0; i < size; i++) // remark: run-time checks
    for (int j = 0; j < size; j++) target[i * size + j] = source[j * size + i];
}

KERNEL void wrapped_product(int *a, int n, int stride) {
  for (int i = 0; i < n; i++) a[i * 2 * stride] = a[i * 2 * stride] * 3 + i; // remark: run-time checks
}

KERNEL int past_the_top(int *a, int from, int to) {
  int i;
  for (i = from; i != to; i++) a[i - from] += i; // remark: run-time checks
  return i;
}

KERNEL void punned(float *to, const int *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] % 100; // remark: run-time checks
}

int main(void) {
  int n = hide(20), *a = ints(n * n);
  struct matrix m = {n, n, doubles(n * n)};
  SHOW(normalise(&m), m.cells, n * n);
  size = n, source = m.cells, target = doubles(n * n);
  SHOW(transpose(), target, n * n);
  source = target;
  SHOW(transpose(), target, n * n);
  SHOW(wrapped_product(a, n, hide(3)), a, n * n);
  SHOW(wrapped_product(a, n, hide(INT_MIN)), a, n * n);
  SHOW(printf("%d ", past_the_top(a, hide(INT_MAX - 50), hide(INT_MIN + 50))), a, n * n);
  SHOW(punned((float *)a + 1, a, n), a, n * n);
}
