// The sums are exact, so that no grouping changes them.
// check: parallel
// flags: -latomic
#include "show.h"
#include <math.h>

#pragma omp declare reduction(closest : int : omp_out = abs(omp_in) < abs(omp_out) ? omp_in : omp_out) initializer(omp_priv = 1 << 30)

KERNEL void operators(const double *x, int n) {
  double sum = 0.5, most = -9, dot = 0;
  long count = 3;
  unsigned product = 3, bits = 0;
  int all = 5, near = 1 << 20, unused = 7;
#pragma omp parallel for reduction(+ : sum, count, dot, unused) reduction(max : most) reduction(* : product) // remark: runs as fork-join
  for (int i = 0; i < n; i++) {
    double whole = floor(100 * x[i]);
    sum -= whole, count += whole > 3, product *= 2 * i + 1;
    dot += whole * whole;
    if (x[i] > most) most = x[i];
  }
#pragma omp parallel for schedule(dynamic, 7) reduction(^ : bits) reduction(&& : all) reduction(closest : near) // remark: runs as fork-join
  for (int i = 0; i < n; i++) {
    bits ^= i * 2654435761u, all = all && x[i] < 1;
    if (abs(4 * i - 1001) < abs(near)) near = 4 * i - 1001;
  }
  printf("%a %a %a %ld %u %u %d %d %d\n", sum, most, dot, count, product, bits, all, near, unused);
}

KERNEL void conditions(const double *x, int n, int m) {
  double sum = 0, product = 1, least = 9, most = -9, inner = 0;
#pragma omp parallel for reduction(+ : sum) reduction(* : product) reduction(min : least) reduction(max : most) // remark: runs as fork-join
  for (int i = 0; i < n; i++) {
    double v = i % 5 ? x[i] : NAN;
    if (v > 0) sum += i;
    else if (v < -0.2) sum -= 2 * i;
    if (i % 997 == 3) product *= 2;
    if (v < least) least = v;
    most = fmax(most, v);
  }
#pragma omp parallel for reduction(+ : inner) // remark: runs as fork-join
  for (int i = 0; i < n / m; i++) {
    double row = 0;
#pragma omp simd reduction(+ : row)
    for (int j = 0; j < m; j++) row += floor(10 * x[i * m + j]) * j;
    for (int j = 0; j < m && x[i * m + j] < 0.6; j++)
      if (j & 1) inner += row;
  }
  printf("%a %a %a %a %a\n", sum, product, least, most, inner);
}

struct best { double value; int where; };
#pragma omp declare reduction(better : struct best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) initializer(omp_priv = {-9, -1})

KERNEL void records(int n) {
  struct best best = {-9, -1};
  double _Complex z = 1;
#pragma omp parallel for reduction(better : best) reduction(+ : z) // remark: runs as fork-join
  for (int i = 0; i < n; i++) {
    double value = -abs(3 * i - n - n % 3 * 2 - 1);
    if (value > best.value) best.value = value, best.where = i;
    z += value + i * 1.0i;
  }
  printf("%d %a %a\n", best.where, __real__ z, __imag__ z);
}

KERNEL void grid(const double *x, int n, int m) {
  double worst = 0, total = 0;
  long weighted = 0;
  int corner = -1;
#pragma omp parallel for collapse(2) reduction(max : worst) reduction(+ : total) lastprivate(corner) // remark: runs as fork-join
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) worst = fmax(worst, fabs(x[i * m + j])), total += i * 3 + j, corner = i * m + j;
#pragma omp parallel for collapse(3) reduction(+ : weighted) // remark: runs as fork-join
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      for (int k = m; k > 0; k -= 2) weighted += (i + 1) * (j + 2) * k;
  printf("%a %a %ld %d\n", worst, total, weighted, n && m > 1 ? corner : 0);
}

KERNEL void in_regions(const double *x, int n) {
  long positive = 0, each = 0, total = 0;
  double row[4];
#pragma omp parallel reduction(+ : positive) // remark: runs as fork-join
  {
#pragma omp for private(row)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < 4; k++) row[k] = x[(i + k) % n];
      for (int k = 0; k < i % 4; k++) positive += row[k] > 0;
    }
  }
#pragma omp parallel // remark: runs as fork-join
  for (int round = 0; round < 3; round++) {
#pragma omp for reduction(+ : each)
    for (int i = round; i < n; i++) each += i;
#pragma omp single
    total += each, each = 0;
  }
  printf("%ld %ld\n", positive, total);
}

int main(void) {
  for (int n = 0; n < 70000; n = 9 * n + 1) {
    double *x = numbers(n);
    operators(x, n);
    in_regions(x, n);
    records(n);
    conditions(x, n, 37);
    grid(x, n / 41, 41);
    grid(x, 2, n / 2);
  }
}
