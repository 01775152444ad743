// Nearest-neighbour classification of time series under dynamic time warping in a band.
#include <math.h>

#include "../kernels/kernel.h"

double warp_distance(const double *a, const double *b, int n, int band) {
  double *previous = malloc((n + 1) * sizeof(double)), *current = malloc((n + 1) * sizeof(double));
  if (!previous || !current) exit(1);
  for (int j = 0; j <= n; j++) previous[j] = INFINITY;
  previous[0] = 0;
  for (int i = 1; i <= n; i++) {
    int from = i - band > 1 ? i - band : 1, to = i + band < n ? i + band : n;
    for (int j = 0; j <= n; j++) current[j] = INFINITY;
    for (int j = from; j <= to; j++) {
      double d = a[i - 1] - b[j - 1];
      current[j] = d * d + fmin(previous[j - 1], fmin(previous[j], current[j - 1]));
    }
    double *swap = previous;
    previous = current;
    current = swap;
  }
  double distance = sqrt(previous[n]);
  free(previous);
  free(current);
  return distance;
}

static double **random_walks(int count, int length) {
  double **series = zeros(count, sizeof *series);
  for (int s = 0; s < count; s++) {
    series[s] = zeros(length, sizeof(double));
    for (int t = 1; t < length; t++) series[s][t] = series[s][t - 1] + uniform() - 0.5;
  }
  return series;
}

int main(int argc, char **argv) {
  int known = SIZE(7, 100), queries = SIZE(5, 100), length = SIZE(31, 300);
  double **train = random_walks(known, length), **test = random_walks(queries, length);
  double *distance = zeros(queries, sizeof *distance);
  int *nearest = zeros(queries, sizeof *nearest);

  for (int q = 0; q < queries; q++) {
    distance[q] = INFINITY;
    for (int k = 0; k < known; k++) {
      double d = warp_distance(test[q], train[k], length, length / 10);
      if (d < distance[q]) {
        distance[q] = d;
        nearest[q] = k;
      }
    }
  }

  print_hash("nearest", nearest, queries * sizeof *nearest);
  print_hash("distance", distance, queries * sizeof *distance);
}
