// PASSES: rotate-buffers
void observe(double);

void swapped(double *now, double *next, int n, int steps) {
  for (int t = 0; t < steps; t++) { // REMARK: unrolled by 2
    for (int i = 1; i < n - 1; i++) next[i] = (now[i - 1] + now[i + 1]) / 2;
    double *old = now;
    now = next, next = old;
  }
}
// CHECK-LABEL: define {{.*}} @swapped(
// CHECK: detach

void watched(double *now, double *next, int n, int steps) {
  for (int t = 0; t < steps; t++) { // MISSED: not tiled in time
    for (int i = 1; i < n - 1; i++) next[i] = (now[i - 1] + now[i + 1]) / 2;
    double *old = now;
    now = next, next = old;
    observe(now[1]);
  }
}
// CHECK-LABEL: define {{.*}} @watched(
// CHECK-NOT: detach
