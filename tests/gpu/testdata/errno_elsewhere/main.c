// Kernels report their domain errors in errno, which this file reads.
// check: kernels
#include <errno.h>
#include <math.h>
#include <stdio.h>

void roots(double *, const double *, int), remainders(float *, const double *, int), scaled(double *, const double *, int);

#define REPORT(call) (errno = EINTR, call, printf("%d\n", errno))

enum { N = 300 };
static double x[N], wide[N];
static float narrow[N];

int main(void) {
  static const double odd[] = {1, -1, -0.0, NAN, -INFINITY, 2};
  for (int i = 0; i < N; i++) x[i] = i + 1;
  for (unsigned k = 0; k < sizeof odd / sizeof *odd; k++) {
    x[77] = odd[k];
    REPORT(roots(wide, x, N)), REPORT(remainders(narrow, x, N)), REPORT(scaled(wide, x, N));
  }
}
