// PASSES: unroll,polyhedral,parallelize
// FLAGS: --target=x86_64-linux-gnu -march=x86-64-v3
enum { N = 2000 };

// CHECK-LABEL: define {{.*}} @recurrence(
// CHECK: mul i32
// CHECK: mul i32
unsigned recurrence(int n) {
  unsigned h = 1;
  for (int i = 0; i < n; i++) h = h * h + i;
  return h;
}

// CHECK-LABEL: define {{.*}} @threads_win(
// CHECK: detach
void threads_win(double *y) {
  for (int i = 0; i < N * N; i++) y[i] = 1 / y[i]; // MISSED: no faster than what else
}
