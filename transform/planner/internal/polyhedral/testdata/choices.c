// PASSES: polyhedral
// FLAGS: --target=x86_64-linux-gnu -march=x86-64-v3
enum { N = 1000 };
double a[N][N], b[N][N], c[N][N], x[N], y[N];

void product(void) {
  for (int i = 0; i < N; i++) // REMARK: product
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
}
// CHECK-LABEL: define {{.*}} @product(
// CHECK: @weft_rt_hold_flags
// CHECK: @llvm.fma.v4f64
// CHECK: @weft_rt_resume_flags

void columns(void) {
  for (int i = 0; i < N; i++) // REMARK: interchanged
    for (int j = 0; j < N; j++) x[i] += a[j][i] * y[j];
}

void relax(int steps) {
  for (int t = 0; t < steps; t++) // REMARK: wavefronts
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) a[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
}

void sweep(void) {
  for (int i = 0; i < N; i++) // MISSED: would not make it faster
    for (int j = 0; j < N; j++) a[i][j] = b[i][j] / 3;
}
// CHECK-LABEL: define {{.*}} @sweep(
// CHECK-NOT: detach

void scattered(const int *restrict row) {
  for (int i = 0; i < N; i++) // MISSED: not affine
    for (int j = 0; j < N; j++) a[row[i]][j] = b[j][i];
}

void small(void) {
  for (int i = 0; i < 20; i++) // MISSED: too little work
    for (int j = 0; j < 20; j++) x[i] += a[j][i] * y[j];
}

void filter(int taps) {
  for (int i = 0; i < N / 2; i++) { // MISSED: sliding window
    double sum = 0;
    for (int k = 0; k < taps; k++) sum += a[0][k] * x[i + k];
    y[i] = sum;
  }
}

void column_sums(int rows) {
  for (int i = 0; i < N; i++) { // REMARK: interchanged
    double sum = 0;
    for (int k = 0; k < rows; k++) sum += a[k][i] * x[k];
    y[i] = sum;
  }
}
// CHECK-LABEL: define {{.*}} @column_sums(
// CHECK: detach
