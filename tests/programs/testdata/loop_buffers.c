// Buffers that each iteration fills in pieces, by a recurrence or in part, and pointers that are read under a condition.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void solve_lines(double *a, double *work, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: private copies of 'work'
    work[0] = a[i * m];
    for (int k = 1; k < m; k++) work[k] = a[i * m + k] - work[k - 1] / 3;
    for (int k = m - 1; k >= 0; k--) a[i * m + k] = work[k];
  }
}

KERNEL void interior(double *a, int n, int m) {
  double plane[m + 2][m + 2];
  for (int i = 0; i < n; i++) { // remark: private copies of 'plane'
    for (int r = 1; r <= m; r++)
      for (int c = 1; c <= m; c++) plane[r][c] = a[i] * r - c;
    for (int r = 2; r <= m; r++)
      for (int c = 1; c <= m; c++) a[i] += plane[r - 1][c] / plane[r][c];
  }
}

KERNEL void ragged(double *a, const int *length, int n) {
  double line[1000];
  for (int i = 0; i < n; i++) { // remark: private copies of 'line'
    int m = length[i];
    for (int k = 0; k < m; k++) line[k] = a[i] + k;
    for (int k = m - 1; k >= 0; k--) a[i] = a[i] / 2 + line[k];
  }
}

// The caller sees what a longer line has left.
KERNEL void ragged_outside(double *a, const int *length, int n) {
  static double line[1000];
  for (int i = 0; i < n; i++) { // missed: 'line
    int m = length[i];
    for (int k = 0; k < m; k++) line[k] = a[i] + k;
    for (int k = m - 1; k >= 0; k--) a[i] = a[i] / 2 + line[k];
  }
  show("line", line, sizeof line);
}

KERNEL void one_too_far(double *a, int n, int m) {
  double line[100] = {0};
  for (int i = 0; i < n; i++) // missed: 'line
    for (int k = 0; k < m; k++) {
      a[i] += line[k];
      line[k] = a[i] / 7;
    }
}

struct fields {
  double *to, *from;
};

struct state {
  struct fields *fields;
};

KERNEL void masked(const struct state *s, const int *mask, int n, int least) {
  for (int i = 0; i < n; i++) // remark: runs in parallel, with run-time checks
    if (mask[i] > least) s->fields->to[i] = s->fields->from[i] / 3;
}

KERNEL void scale(double *to, const double *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] / 3 + 1; // remark: run-time checks
}

KERNEL void replace(double *to, const double *from, double *old, int n) {
  for (int i = 0; i < n; i++) { // remark: run-time checks
    double was = from[i];
    to[i] = i;
    old[i] = was;
  }
}

int main(void) {
  int n = hide(3000), m = hide(40), *length = ints(n);
  double *a = doubles(n * m), *work = doubles(n);
  SHOW(solve_lines(a, work, n, m), a, n * m);
  show("work", work, m * sizeof *work);
  SHOW(solve_lines(a, a + m, n, m), a, n * m);
  SHOW(interior(a, n, hide(9)), a, n);
  SHOW(ragged(a, length, n), a, n);
  SHOW(ragged_outside(a, length, n), a, n);
  SHOW(one_too_far(a, n, m), a, n);
  SHOW(masked(&(struct state){&(struct fields){work, a}}, length, n, 500), work, n);
  SHOW(masked(&(struct state){&(struct fields){a + 1, a}}, length, n, 500), a, n);
  SHOW(masked(&(struct state){NULL}, length, n, 1000), a, n);
  SHOW(masked(&(struct state){(struct fields *)(intptr_t)hide(1 << 20)}, length, n, 1000), a, n);
  SHOW(scale(a, a, n * m), a, n * m);
  SHOW(scale(a + 1, a, n), a, n);
  SHOW(replace(a, a, work, n), work, n);
}
