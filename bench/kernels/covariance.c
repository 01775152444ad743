// The sample covariance of every pair of features; a sample is a row.
#include "kernel.h"

void covariance(int samples, int features, const double *x, double *mean, double *cov) {
  for (int s = 0; s < samples; s++)
    for (int f = 0; f < features; f++) mean[f] += x[s * features + f] / samples;
  for (int f = 0; f < features; f++)
    for (int g = 0; g <= f; g++) {
      double sum = 0;
      for (int s = 0; s < samples; s++) sum += (x[s * features + f] - mean[f]) * (x[s * features + g] - mean[g]);
      cov[f * features + g] = cov[g * features + f] = sum / (samples - 1);
    }
}

int main(int argc, char **argv) {
  int samples = SIZE(53, 1100), features = SIZE(69, 800);
  double *x = random_doubles(samples * features), *mean = zeros(features, sizeof *mean);
  double *cov = zeros(features * features, sizeof *cov);
  TIMED(covariance(samples, features, x, mean, cov));
  print_hash("cov", cov, features * features * sizeof *cov);
}
