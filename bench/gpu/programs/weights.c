// Adds up weights in a few bins. Small whole weights keep the sums exact in any order. The work is one read of each.
// flags: -fassociative-math -fno-signed-zeros
#include "measure.h"

enum { BINS = 16 };

static inline void add_up(int n, const unsigned char *key, const float *weight, double *bins) {
  for (int i = 0; i < n; i++) bins[key[i] % BINS] += weight[i]; // hot
}

RIVALLED double weigh(int rounds, int n, const unsigned char *key, const float *weight, double *restrict bins) {
  return TIME_ROUNDS(rounds, add_up(n, key, weight, bins));
}

int main(int argc, char **argv) {
  int n = SIZE(3001, 1 << 26);
  unsigned char *key = zeros(n, sizeof *key);
  float *weight = zeros(n, sizeof *weight);
  double *bins = zeros(BINS, sizeof *bins);
  for (int i = 0; i < n; i++) key[i] = (unsigned char)(uniform() * 256), weight[i] = (int)(uniform() * 4);
  MEASURE(n * (sizeof *key + sizeof *weight), "GB/s", weigh(ROUNDS(20), n, key, weight, bins));
  PRINT_RESULT(bins, BINS);
}
