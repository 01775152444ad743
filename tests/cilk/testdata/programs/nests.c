// Nests of cilk_for that get a new order, with arguments that pass its checks and that fail them.
#include <cilk/cilk.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void
enum { MAX = 150 };

KERNEL product(int n, int m, int p, double *c, const double *a, const double *b) {
  cilk_for (int i = 0; i < n; i++) // remark: packed product
    cilk_for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * MAX + j] += a[i * MAX + k] * b[k * MAX + j];
}

KERNEL triangle(int n, double c[][MAX], double a[][MAX], double b[][MAX]) {
  cilk_for (int i = 0; i < n; i++) // remark: tiled
    cilk_for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = j; k <= i; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

KERNEL backwards(int n, double c[][MAX], double a[][MAX], double b[][MAX]) {
  cilk_for (int i = n - 1; i >= 0; i--) // remark: tiled
    cilk_for (long j = 1; j < n; j += 2)
      for (int k = 0; k < n; k++)
        c[i][j] -= a[k][i] * b[k][j];
}

// Two nests in a serial loop, with values that live across them.
__attribute__((noinline)) double steps(int count, int n, double c[][MAX], double a[][MAX], double b[][MAX]) {
  double trace = 1;
  for (int t = 0; t < count; t++) {
    if (t != 1) {
      cilk_for (int i = 0; i < n; i++) // remark: packed product
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++)
            c[i][j] += a[i][k] * b[k][j] * t;
      trace += t;
    }
    cilk_for (int j = 0; j < n; j++) // remark: interchanged
      cilk_for (int i = 0; i < n; i++)
        a[i][j] = b[i][j] + t;
    trace += c[t][t];
  }
  return trace;
}

// The nest runs beside a task, and must not take its sync away.
KERNEL beside(int n, double c[][MAX], double a[][MAX], double b[][MAX], double other[][MAX]) {
  cilk_spawn triangle(n, other, a, b);
  cilk_for (int i = 0; i < n; i++) // remark: packed product
    cilk_for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
  cilk_sync;
  c[0][0] += other[0][0];
}

static double pool[4 * MAX][MAX];

static void report(const char *name, int n, double extra) {
  unsigned long hash = 0;
  for (int i = 0; i < 4 * MAX; i++)
    for (int j = 0; j < MAX; j++) {
      hash = hash * 31 + (unsigned long)(long)pool[i][j];
      pool[i][j] = (i * 7 + j * 3) % 5 - 2;
    }
  printf("%s %d: %lx %g\n", name, n, hash, extra);
}

int main(void) {
  double(*a)[MAX] = pool, (*b)[MAX] = pool + MAX, (*c)[MAX] = pool + 2 * MAX, (*d)[MAX] = pool + 3 * MAX;
  const int sizes[] = {-1, 0, 1, 2, 33, 75, MAX};
  report("start", 0, 0);
  for (int s = 0; s < 7; s++) {
    int n = sizes[s], half = n / 2;
    product(n, n, n, *c, *a, *b);
    product(n, 1, n, *d, *a, *a);
    product(1, n, 0, *d, *a, *a);
    report("product", n, 0);
    // Blocks side by side in one matrix overlap as ranges, but do not race.
    product(n, half, half, *a + MAX / 2, *a, *b);
    report("blocks", n, 0);
    // Each row reads what it has written.
    for (int i = 0; i < 3; i++)
      product(1, 1, n, c[i], c[i], *b);
    report("in place", n, 0);
    triangle(n, c, a, b);
    report("triangle", n, 0);
    backwards(n, c, a, b);
    report("backwards", n, 0);
    report("steps", n, steps(3, n, c, a, b));
    beside(n, c, a, b, d);
    report("beside", n, 0);
  }
}
