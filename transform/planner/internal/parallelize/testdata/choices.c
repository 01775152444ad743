// PASSES: parallelize
void observe(double);

void apart(double *y, const double *x, int n) {
  for (int i = 0; i < n; i++) y[i] = x[i] / 3; // REMARK: runs in parallel, with run-time checks
}
// CHECK-LABEL: define {{.*}} @apart(
// CHECK: !weft.fork
// CHECK: !weft.size.test
// CHECK: detach

long count(const double *x, int n) {
  long found = 0;
  for (int i = 0; i < n; i++) found += x[i] > 0; // REMARK: a reduction of 'found'
  return found;
}

void histogram(long *restrict bins, const unsigned char *bytes, const double *x, int n) {
  for (int i = 0; i < n; i++) bins[bytes[i]] += x[i] > 0; // REMARK: a reduction into 'bins'
}

void large_local(double *restrict y, int n) {
  for (int i = 0; i < n; i++) { // REMARK: runs in parallel
    double path[5000];
    path[0] = i;
    for (int k = 1; k < 5000; k++) path[k] = path[k - 1] / 3;
    y[i] = path[i % 5000];
  }
}
// CHECK-LABEL: define {{.*}} @large_local(
// CHECK: alloca [5000 x double]
// CHECK: @weft_rt_scratch
// CHECK-NOT: alloca

void recurrence(double *x, int n) {
  for (int i = 1; i < n; i++) x[i] = x[i - 1] / 3; // MISSED: not parallelised
}
// CHECK-LABEL: define {{.*}} @recurrence(
// CHECK-NOT: detach

double sum(const double *x, int n) {
  double total = 0;
  for (int i = 0; i < n; i++) total += x[i]; // MISSED: would change its rounding
  return total;
}

void unseen(const double *x, int n) {
  for (int i = 0; i < n; i++) observe(x[i]); // MISSED: cannot see that function's body
}

void few(double *restrict y, const double *x) {
  for (int i = 0; i < 100; i++) y[i] = x[i] / 3; // MISSED: too little work
}
