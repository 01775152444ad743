// Loops whose writes must keep their order: scatters, filters and running offsets. Each also runs on arrays that overlap.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void splat(double *grid, int size, const int *centre, const double *weight, int n) {
  for (int s = 0; s < n; s++) { // remark: a part of 'grid' for each thread
    int low = centre[s] - 20, high = centre[s] + 21;
    if (low < 0) low = 0;
    if (high > size) high = size;
    for (int k = low; k < high; k++) grid[k] += weight[s] / (1 + k - low);
  }
}

KERNEL double pairs(double *force, const double *x, const int *other, int n) {
  double energy = 0;
  for (int i = 0; i < n; i++) // remark: ahead of its writes and the values that it carries
    for (int k = 0; k < other[i] % 9; k++) {
      int j = other[i + k];
      double d = sin(x[i]) * 4 - cos(x[j]) * 4;
      if (d * d < 30) force[i] += d, force[j] -= d, energy += d * d;
    }
  return energy;
}

KERNEL int keep(double *out, const double *in, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++) // remark: ahead of its writes and the values that it carries
    if (sin(in[i]) > 0) out[kept++] = in[i] / 3;
  return kept;
}

// One iteration of this can outgrow a log.
KERNEL long packed(double *out, const double *x, const int *length, int n) {
  long k = 0;
  for (int i = 0; i < n; i++) // remark: ahead of
    for (int j = 0; j < length[i]; j++) out[k++] = log(x[i] + j + 1);
  return k;
}

// What it keeps decides what it does next.
KERNEL int rising(double *out, const double *in, int n) {
  int kept = 1;
  for (int i = 0; i < n; i++) // missed: 'kept'
    if (in[i] > out[kept - 1] - 8) out[kept++] = in[i];
  return kept;
}

// Two values of one variable are alive at once.
KERNEL double lagging(double *out, const double *in, const int *to, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) { // missed: 'sum'
    double before = sum;
    for (int j = 0; j < to[i] % 3; j++) sum += in[i + j];
    out[to[i]] += before;
  }
  return sum;
}

int main(void) {
  int n = hide(20000), room = 800000, *index = ints(n + 9);
  double *in = doubles(n + 9), *out = doubles(room);
  SHOW(splat(out, hide(990), index, in, n), out, n);
  SHOW(splat(out, hide(990), index, out + 900, n), out, n);
  SHOW(printf("%a\n", pairs(out, in, index, n)), out, n);
  SHOW(printf("%a\n", pairs(in + n / 2, in, index, n / 2)), in, n);
  SHOW(printf("%a\n", pairs(in, in, index, n)), in, n);
  SHOW(printf("%d\n", keep(out, in, n)), out, n);
  SHOW(printf("%d\n", keep(out, out, n)), out, n);
  SHOW(printf("%d\n", keep(out + n / 2, out, n)), out, 2 * n);
  SHOW(printf("%ld\n", packed(out, in, index, 700)), out, room);
  index[300] = 400000;
  SHOW(printf("%ld\n", packed(out, in, index, 700)), out, room);
  SHOW(printf("%d\n", rising(out, in, n)), out, n);
  SHOW(printf("%a\n", lagging(out, in, index, n)), out, room);
}
