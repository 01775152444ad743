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

// CHECK-LABEL: define {{.*}} @fields(
void fields(double *u, double *v, double *w, double *u1, double *v1, double *w1, int n, int steps) {
  for (int t = 0; t < steps; t++) { // REMARK: unrolled by 2
    for (int i = 1; i < n - 1; i++) u1[i] = (v[i - 1] + v[i + 1]) / 2;
    for (int i = 1; i < n - 1; i++) v1[i] = (w[i - 1] + w[i + 1]) / 2;
    for (int i = 1; i < n - 1; i++) w1[i] = (u[i - 1] + u[i + 1]) / 2;
    double *old[] = {u, v, w};
    u = u1, v = v1, w = w1, u1 = old[0], v1 = old[1], w1 = old[2];
  }
}

// Rows this short are better left to the threads of each step.
// CHECK-LABEL: define {{.*}} @narrow(
// CHECK-NOT: detach
void narrow(double (*now)[32], double (*next)[32], int n, int steps) {
  for (int t = 0; t < steps; t++) { // MISSED: not tiled in time
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < 31; j++) next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    double (*old)[32] = now;
    now = next, next = old;
  }
}
