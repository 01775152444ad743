// PASSES: parallelize
double log(double);
_Noreturn void fail(void);

// Its arrays are told apart before it starts, and all its iterations run, so no fault needs to be caught.
// CHECK-LABEL: define {{.*}} @scatter(
// CHECK-NOT: @weft_rt_checkpoint
// CHECK: @weft_rt_ahead_retire
void scatter(double *restrict bins, const int *to, const double *x, int n) {
  for (int i = 0; i < n; i++) bins[to[i]] += log(x[i]); // REMARK: ahead of its writes
}

// CHECK-LABEL: define {{.*}} @checked(
// CHECK: @weft_rt_checkpoint
void checked(double *y, const double *x, int n) {
  for (int i = 0; i < n; i++) { // REMARK: ahead of its writes and an early exit
    y[i] = log(x[i]);
    if (y[i] < 0) fail();
  }
}

// The updates of the corners do not wait for each other, so their replay is short beside the rest.
void corners(double *restrict force, const int *node, const double *x, int n) {
  for (int i = 0; i < n; i++) { // REMARK: ahead of its writes
    double share = x[i];
    for (int k = 0; k < 6; k++) share = log(share + 2) / share;
#define CORNERS(k) force[node[16 * i + k]] += share, force[node[16 * i + k + 1]] += share
    CORNERS(0), CORNERS(2), CORNERS(4), CORNERS(6), CORNERS(8), CORNERS(10), CORNERS(12), CORNERS(14);
  }
}

// CHECK-LABEL: define {{.*}} @sparse(
// CHECK: icmp uge i64 {{.*}}, 1152921504606846976
void sparse(double *y, const double *x, const double *a, const int *start, const int *column, int n) {
  for (int i = 0; i < n; i++) { // REMARK: ahead of its writes
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += a[k] * x[column[k]];
    y[i] = sum;
  }
}

void light_filter(int *out, const int *in, int n) {
  for (int i = 0, kept = 0; i < n; i++) out[kept] = in[i], kept += in[i] > 0; // MISSED: 'kept'
}

int light_search(const int *a, int n) {
  for (int i = 0; i < n; i++) // MISSED: left early
    if (a[i] == 7) return i;
  return -1;
}

void steered(double *bins, const int *to, const double *x, int n) {
  for (int i = 0; i < n; i++) // MISSED: 'bins
    if (bins[to[i]] < 9) bins[to[i]] += log(x[i]);
}
