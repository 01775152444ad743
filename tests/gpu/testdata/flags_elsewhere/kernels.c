void squares(double *x, int n) {
  for (int i = 0; i < n; i++) x[i] *= x[i]; // remark: runs on the GPU
}

void count(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = 3 * i; // remark: runs on the GPU
}
