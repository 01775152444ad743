// Recurrences that must keep their order, in loops whose other work need not.
// check: parallel
#include "loops.h"

static double total;

KERNEL double energy(int n, const double *x) {
  double sum = 1;
  for (int i = 0; i < n; i++) sum += x[i] * exp(-x[i]); // remark: 'sum' computed afterwards
  return sum;
}

KERNEL double mixed(int n, const double *x, double *y, int *bins) {
  double sum = 0, smooth = 3;
  unsigned long hash = 7;
  int count = 0, i;
  for (i = n - 1; i >= 0; i--) { // remark: 'smooth', 'sum' computed afterwards // remark: a reduction of 'count'
    double v = sin(x[i]) + cos(x[i] * i);
    y[i] = v, bins[(int)(v * 100) & 15]++;
    if (v > 1.9) {
      smooth = v, y[i] = sqrt(v);
    } else if (v > 0) {
      sum += v * smooth, count++, y[i] = -v;
    }
    smooth = 0.9 * smooth + v;
    hash = hash * 31 + (long)(v * 1e6);
  }
  return sum + smooth + hash % 1000 + count + i;
}

KERNEL double norm_of_rows(int n, int m, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    double row = 0;
    for (int j = 0; j < m; j++) row += a[i + j];
    sum += row * row;
  }
  return sum;
}

KERNEL double feeds_a_store(int n, const double *x, double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++) y[i] = sum += exp(-x[i]); // remark: ahead of its writes and the values that it carries
  return sum;
}

KERNEL double too_light(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * x[i]; // missed: would change its rounding
  return sum;
}

// The count that the sum takes is whole only in the serial loop.
KERNEL double takes_a_count(int n, const double *x) {
  double sum = 0;
  int count = 0;
  for (int i = 0; i < n; i++) count += x[i] > 8, sum += count * exp(-x[i]); // remark: 'count', 'sum' computed afterwards
  return sum;
}

typedef struct { double x, y, z; } vector;
KERNEL static double length(vector v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }

KERNEL void literals(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] = length((vector){x[i], i, 2}); // remark: runs in parallel
}

// The lanes of a vector would share the literal, with or without a task around them.
KERNEL static double square(vector v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

KERNEL long literals_in_lanes(int n, int m, const double *restrict x, double *restrict y) {
  long count = 0;
  for (int i = 0; i < n; i++) { // remark: a reduction of 'count'
    double s = 0;
    for (int j = 0; j < m; j++) s = s * 0.5 + x[i + j] / (1 + s * s);
    count += (long)(y[i] = square((vector){s, i, 2}));
  }
  return count;
}

// A field that looks invariant, as no store has its very place and size.
typedef union { struct { int at, count; double weight[3]; }; long both; } job;
KERNEL static double weigh(job j) { return j.weight[2] * j.count; }

KERNEL void copied_whole(int n, const job *jobs, const double *x, double *y) {
  job now;
  for (int i = 0; i < n; i++) now = jobs[i], y[i] = weigh(now) + x[now.at];
}

KERNEL static double count_of(job j) { return j.count; }

KERNEL void stored_wider(int n, const double *x, double *y) {
  job now;
  for (int i = 0; i < n; i++) now.both = (i & 7) * 0x100000001, y[i] = count_of(now) + x[now.count];
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 129, 16384, 16385, 40001};
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
    int n = hide(sizes[s]), *bins = ints(16);
    double *x = doubles(n + 9), *y = doubles(n + 1);
    SHOW(total = energy(n, x), &total, 1);
    SHOW(total = mixed(n, x, y, bins), &total, 1);
    show("y", y, n * sizeof *y), show("bins", bins, 16 * sizeof *bins);
    SHOW(total = norm_of_rows(n, hide(9), x), &total, 1);
    SHOW(total = feeds_a_store(n, x, y), &total, 1);
    SHOW(total = too_light(n, x), &total, 1);
    SHOW(total = takes_a_count(n, x), &total, 1);
    SHOW(literals(n, x, y), y, n);
    SHOW(total = literals_in_lanes(n, hide(9), x, y), &total, 1);
    job *jobs = bytes((n + 1) * sizeof *jobs);
    for (int i = 0; i < n; i++) jobs[i] = (job){{i % 7, i % 13, {1, 2, x[i]}}};
    SHOW(copied_whole(n, jobs, x, y), y, n);
    SHOW(stored_wider(n, x, y), y, n);
  }
}
