// A loop in one file is given separate arrays, and then overlapping ones, by another.
// flags: -O2
// check: parallel
#include <stdio.h>
enum { N = 100000 };
void scale(double *out, const double *in, int n);
static double x[N + 1], y[N];
int main(void) {
  for (int i = 0; i <= N; i++) x[i] = i % 17;
  scale(y, x, N);
  scale(x + 1, x, N);
  printf("%a %a\n", y[N - 1], x[N]);
}
