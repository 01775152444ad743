// Loops in which a lane without work would overflow, divide by zero or compare a NaN.
// flags: -O2 -march=native
// check: parallel
void newton(float *restrict out, const float *x, int n) {
  for (int i = 0; i < n; i++) { // remark: vectorised
    float r = x[i];
    for (int k = 0; k < i % 13 && r > 1; k++) r = r * r / (r - 1) - r * r / (r + 1);
    out[i] = r;
  }
}

// Only the products above the diagonal overflow.
void lower(int n, double (*restrict c)[n], const double (*a)[n], const double (*b)[n]) {
  for (int i = 0; i < n; i++) // remark: product
    for (int k = 0; k < n; k++)
      for (int j = 0; j <= i; j++) c[i][j] += a[i][k] * b[k][j];
}

double shrink(const double *x, int n, double total) {
  for (int i = 0; i < n; i++) { // remark: computed afterwards
    double v = x[i] / 64;
    while (v < 0.999 && v > -0.999) v = v / 2 + x[i];
    if (v > 0) total /= v;
  }
  return total;
}
