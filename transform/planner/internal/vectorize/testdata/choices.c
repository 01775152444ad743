// What the cost model takes, and what it leaves, for x86-64-v3.
double sqrt(double), exp(double), log(double);

void horner(double *restrict y, const double *c, const double *x, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: vectorised, 16 iterations at a time
    double sum = 0;
    for (int j = 0; j < m; j++) sum = sum * x[i] + c[j];
    y[i] = sum;
  }
}

void roots(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i) sum += 1 / sqrt(x[i] + x[j]);
    y[i] = sum;
  }
}

void integers(int *restrict y, const int *a, const int *x, long n) {
  for (long i = 0; i < n; i++) { // missed: LLVM can vectorise a loop inside it
    int sum = 0;
    for (long j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

void sparse(double *restrict y, const int *start, const int *col, const double *x, int n) {
  for (int i = 0; i < n; i++) { // missed: access memory one by one
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += x[col[k]];
    y[i] = sum;
  }
}

void gauss(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) { // missed: call or divide one by one
    double sum = 0;
    for (int j = 0; j < n; j++) sum += exp(x[i] * x[j]);
    y[i] = sum;
  }
}

void logs(double *restrict y, const double *x, int n) {
  for (int i = 0; i < n; i++) { // missed: may set errno out of turn
    double sum = 0;
    for (int j = 0; j < n; j++) sum += log(x[i] * x[j]);
    y[i] = sum;
  }
}

void taps(float *restrict y, const float *c, const float *x, int n) {
  for (int i = 0; i < n; i++) { // missed: short enough for LLVM to unroll
    float sum = 0;
    for (int j = 0; j < 5; j++) sum += c[j] * x[i + j];
    y[i] = sum;
  }
}

void few(double *restrict y, const double *x, int n) {
  for (int i = 0; i < 3; i++) { // missed: too few iterations
    double sum = 0;
    for (int j = 0; j < n; j++) sum = sum * i + x[j];
    y[i] = sum;
  }
}

void carried(double *y, int n, int m) {
  for (int i = 1; i < n; i++) { // missed: by the next iteration
    double sum = y[i - 1];
    for (int j = 0; j < m; j++) sum *= sum;
    y[i] = sum;
  }
}

// The lanes walk a row each, but that costs less than waiting for one row's divisions.
void tridiagonal(double (*restrict up)[512], double (*restrict x)[512], double a, double b, int n) {
  for (int i = 0; i < n; i++) { // remark: vectorised, 4 iterations at a time
    for (int j = 1; j < n; j++) {
      up[i][j] = a / (a * up[i][j - 1] + b);
      x[i][j] = (x[i][j] - a * x[i][j - 1]) / (a * up[i][j - 1] + b);
    }
    for (int j = n - 2; j >= 0; j--) x[i][j] -= up[i][j] * x[i][j + 1];
  }
}

void fir(short *restrict y, const short *x, const short *h, int n, int taps) {
  for (int i = 0; i < n; i++) { // remark: outer loop vectorised
    int sum = 0;
    for (int k = 0; k < taps; k++) sum += h[k] * x[i + k];
    y[i] = sum >> 15;
  }
}

void box(unsigned char *restrict y, const unsigned char *x, long n, int r) {
  for (long i = 0; i < n; i++) // remark: outer loop vectorised
    for (int c = 0; c < 3; c++) {
      int sum = 0;
      for (int k = 0; k <= 2 * r; k++) sum += x[3 * (i + k) + c];
      y[3 * i + c] = sum / (2 * r + 1);
    }
}

void nearest(int *restrict label, const float *p, const float *centres, int n, int k, int d) {
  for (int i = 0; i < n; i++) { // remark: packed rows
    float best = 0;
    int at = 0;
    for (int j = 0; j < k; j++) {
      float sum = 0;
      for (int t = 0; t < d; t++) sum += p[i * d + t] * centres[j * d + t];
      if (sum > best) best = sum, at = j;
    }
    label[i] = at;
  }
}
