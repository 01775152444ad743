// PASSES: split-loops
void observe(double);

void clamped(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) y[i] = x[i > 0 ? i - 1 : 0] + x[i < n - 1 ? i + 1 : i]; // REMARK: loop split at its borders
}
// CHECK-LABEL: define {{.*}} @clamped(
// CHECK: !weft.fork

void periodic(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) y[i] = x[(i + 1) % n]; // REMARK: loop split at its borders
}

void pivot(double *x, int n, int k) {
  for (int i = 0; i < n; i++) x[i] = x[i] / 3 + x[k]; // REMARK: loop split
}

void plain(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) y[i] = x[i + 1];
}
// CHECK-LABEL: define {{.*}} @plain(
// CHECK-NOT: !weft.fork

void few(double *restrict y, const double *x) {
  for (int i = 0; i < 10; i++) y[i] = x[i > 0 ? i - 1 : 0];
}

void ordered(const double *x, int n) {
  for (int i = 0; i < n; i++) observe(x[i > 0 ? i - 1 : 0]);
}
