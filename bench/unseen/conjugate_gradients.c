// Poisson's equation on a cube by matrix-free conjugate gradients, built from small vector routines.
#include <math.h>

#include "../kernels/kernel.h"

static double dot(size_t n, const double *x, const double *y) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void axpy(size_t n, double a, const double *x, double *y) {
  for (size_t i = 0; i < n; i++) y[i] += a * x[i];
}

// The seven-point Laplacian, with zeros beyond the faces.
static void laplacian(int m, const double *u, double *out) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++) {
        int at = (i * m + j) * m + k;
        double v = 6 * u[at];
        if (i > 0) v -= u[at - m * m];
        if (i < m - 1) v -= u[at + m * m];
        if (j > 0) v -= u[at - m];
        if (j < m - 1) v -= u[at + m];
        if (k > 0) v -= u[at - 1];
        if (k < m - 1) v -= u[at + 1];
        out[at] = v;
      }
}

int solve(int m, const double *b, double *x, double tolerance) {
  size_t n = (size_t)m * m * m;
  double *r = zeros(n, sizeof *r), *p = zeros(n, sizeof *p), *ap = zeros(n, sizeof *ap);
  memcpy(r, b, n * sizeof *r);
  memcpy(p, b, n * sizeof *p);
  double rr = dot(n, r, r);
  int iteration = 0;
  for (; iteration < 1000 && sqrt(rr) > tolerance; iteration++) {
    laplacian(m, p, ap);
    double alpha = rr / dot(n, p, ap);
    axpy(n, alpha, p, x);
    axpy(n, -alpha, ap, r);
    double previous = rr;
    rr = dot(n, r, r);
    for (size_t i = 0; i < n; i++) p[i] = r[i] + rr / previous * p[i];
  }
  free(r);
  free(p);
  free(ap);
  return iteration;
}

int main(int argc, char **argv) {
  int m = SIZE(13, 76), n = m * m * m;
  double *b = random_doubles(n), *x = zeros(n, sizeof *x);
  printf("%d iterations\n", solve(m, b, x, 1e-4));
  print_hash("x", x, n * sizeof *x);
}
