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
    if (x[i] < 0) fail();
    y[i] = log(x[i]);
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
