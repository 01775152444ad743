// Inlining starts a sync region between two serial nests, which must not then count as one scop.
#include <cilk/cilk.h>
#include <stdio.h>

enum { N = 100000 };
static double a[N], b[N];

static void step(int n, double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) x[i] += 1;
  cilk_for (int i = 0; i < N; i++) y[i] *= 2;
}

__attribute__((noinline)) double fill(int n) {
  cilk_for (int i = 0; i < n; i++) b[i] = i;
  for (int i = 0; i < n; i++) a[i] = b[i];
  step(n, a, b);
  return a[n - 1] + b[n - 1];
}

int main(void) { printf("%g\n", fill(N / 2)); }
