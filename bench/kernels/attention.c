// Scaled dot-product attention, softmax(Q K' / sqrt(d)) V, with a row of weights as scratch.
#include <math.h>

#include "kernel.h"

void attend(int n, int d, double q[n][d], double k[n][d], double v[n][d], double out[n][d]) {
  for (int i = 0; i < n; i++) {
    double weight[n], total = 0;
    for (int j = 0; j < n; j++) {
      double dot = 0;
      for (int c = 0; c < d; c++) dot += q[i][c] * k[j][c];
      weight[j] = exp(dot / sqrt(d));
      total += weight[j];
    }
    for (int j = 0; j < n; j++)
      for (int c = 0; c < d; c++) out[i][c] += weight[j] / total * v[j][c];
  }
}

int main(int argc, char **argv) {
  int n = SIZE(67, 3200), d = SIZE(19, 72);
  void *q = random_doubles(n * d), *k = random_doubles(n * d), *v = random_doubles(n * d);
  void *out = zeros(n * d, sizeof(double));
  TIMED(attend(n, d, q, k, v, out));
  print_hash("out", out, sizeof(double[n][d]));
}
