// Innermost loops in vectors: sums under conditions, gathers, searches and expf.
// flags: -fweft-disable=polyhedral,parallelize,vectorize-sums
#include <errno.h>

#include "edges.h"

KERNEL void force(double *f, const double (*p)[3], const int *list, int n, double cutoff) {
  double fx = 0, fy = -0.0, energy = 1;
  for (int k = 0; k < n; k++) { // remark: at a time, with masks
    double dx = p[list[k]][0] - 8, dy = p[list[k]][1] - 8, r2 = dx * dx + dy * dy;
    energy -= r2 / 7;
    if (r2 > cutoff) continue;
    double tentative = fx + dx / r2;
    if (dx > 1) fx = tentative;
    else if (dy > 0) fx -= 0.1;
    fy += dy * sqrt(r2);
    energy += dx * dy;
  }
  f[0] = fx, f[1] = fy, f[2] = energy;
}

KERNEL float softmax(float *y, const float *x, int n) {
  float top = -INFINITY, sum = 0;
  for (int i = 0; i < n; i++) // remark: a reduction of 'top'
    if (x[i] > top) top = x[i];
  for (int i = 0; i < n; i++) sum += y[i] = expf(x[i] - top); // remark: a reduction of 'sum'
  return sum;
}

KERNEL int powers(float *y, const float *x, int n, float below) {
  errno = 0;
  for (int i = 0; i < n; i++) y[i] = x[i] > below ? 0 : expf(x[i]); // remark: loop vectorised
  return errno;
}

// It prints the hash of expf for every so many of all floats. The argument "all" leaves out none.
static void sweep(uint32_t step) {
  enum { BLOCK = 4096 };
  static float x[BLOCK], y[BLOCK];
  uint64_t hash = 0;
  for (uint64_t bits = 0; bits >> 32 == 0;) {
    for (int i = 0; i < BLOCK; i++, bits += step) memcpy(&x[i], &(uint32_t){bits}, 4);
    hash += powers(y, x, hide(BLOCK), INFINITY);
    for (int i = 0; i < BLOCK; i++) {
      uint32_t result;
      memcpy(&result, &y[i], 4);
      hash = hash * 1000003 + (y[i] == y[i] ? result : 1);
    }
  }
  printf("%016llx\n", (unsigned long long)hash);
}

int main(int argc, char **argv) {
  for (int n = 3; n < 2000; n = 3 * n + hide(1)) {
    double f[3], *p = doubles(3000);
    for (int cutoff = 0; cutoff < 200; cutoff += 60) SHOW(force(f, (void *)p, fenced(ints(n), 4 * n, 1), n, cutoff), f, 3);
    float *x = bytes(4 * n), *y = bytes(4 * n);
    for (int i = 0; i < n; i++) x[i] = p[i] * 9 - 50;
    SHOW(printf("%a ", softmax(y, x, n)), y, n);
    SHOW(printf("%d ", powers(y, x, n, 80)), y, n);
    SHOW(printf("%d ", powers(x, x, n, 200)), x, n);
  }
  sweep(argc > 1 && strcmp(argv[1], "all") == 0 ? 1 : 2003);
}
