// Reads that no formula bounds, beside writes that they may or may not meet.
// check: parallel
#include "loops.h"

#include <setjmp.h>

KERNEL void sparse(double *y, const double *x, const double *a, const int *start, const int *column, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += a[k] * x[column[k]];
    y[i] = sum / 64;
  }
}

// Each buffer starts an object, so they are apart unless they are the same.
KERNEL void relax(const int *from, int n, int steps, int one_buffer) {
  double *first = malloc(n * sizeof *first), *second = malloc(n * sizeof *second);
  double *now = first, *next = one_buffer ? first : second;
  for (int i = 0; i < n; i++) now[i] = from[i];
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) next[i] = now[from[i]] / 3 + t; // remark: runs in parallel, with run-time checks
    double *was = now;
    now = next, next = was;
  }
  show("relaxed", now, n * sizeof *now);
  free(first), free(second);
}

KERNEL void interpolate(double *y, const double *knots, int count, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    const double *at = knots;
    for (int left = count; left > 1; left -= left / 2) at = at[left / 2] <= y[i] ? at + left / 2 : at;
    y[i] = sqrt(fabs(y[i] - *at)) + 1;
  }
}

static jmp_buf failed;

// The scan reads x, which only the checks before it tell from y.
KERNEL void logarithms(double *y, const double *x, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel, with run-time checks
    if (x[i] < 0) longjmp(failed, 1);
    y[i] = log(x[i]);
  }
}

int main(void) {
  const int n = hide(30000), row = 9;
  int *start = ints(n + 1), *column = ints(n * row);
  double *a = doubles(n * row), *all = doubles(3 * n);
  for (int i = 0; i <= n; i++) start[i] = i * row - (i > 0 && i < n ? start[i] % row : 0);
  for (int k = 0; k < n * row; k++) column[k] = next_random() % n;
  SHOW(sparse(all + n, all, a, start, column, n), all, 3 * n);
  SHOW(sparse(all, all + n, a, start, column, n), all, 3 * n);
  SHOW(sparse(all, all, a, start, column, n), all, 3 * n);
  // One late read strays into what is written, from below and from above.
  column[n * row - 40] = n;
  SHOW(sparse(all + n, all, a, start, column, n), all, 3 * n);
  column[n * row - 40] = -n;
  SHOW(sparse(all, all + n, a, start, column, n), all, 3 * n);

  column[n * row - 40] = 0;
  for (int start_of_knots = 0; start_of_knots <= 2 * n; start_of_knots += n / 2)
    SHOW(interpolate(all + n, all + start_of_knots, hide(n), n), all, 3 * n);
  relax(column, n, hide(5), hide(0));
  relax(column, n, hide(5), hide(1));

  for (volatile int shift = -1; shift < 3; shift++) {
    for (int i = 0; i < 3 * n; i++) all[i] = 1 + i;
    if (shift == 2) all[n + n / 2] = -1;
    if (!setjmp(failed)) logarithms(shift == 2 ? all : all + n + shift, all + n, n);
    show("logarithms", all, 3 * n * sizeof *all);
  }
}
