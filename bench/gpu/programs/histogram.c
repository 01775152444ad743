// Counts samples by their top byte. The work is one read of each.
#include "measure.h"

enum { BINS = 256 };

static inline void count(int n, const unsigned *samples, unsigned *bins) {
  for (int i = 0; i < n; i++) bins[samples[i] >> 24]++; // hot
}

RIVALLED double tally(int rounds, int n, const unsigned *samples, unsigned *restrict bins) {
  return TIME_ROUNDS(rounds, count(n, samples, bins));
}

int main(int argc, char **argv) {
  int n = SIZE(3001, 1 << 26);
  unsigned *samples = zeros(n, sizeof *samples), *bins = zeros(BINS, sizeof *bins);
  for (int i = 0; i < n; i++) samples[i] = (unsigned)((uniform() + uniform()) * 0x1p31);
  MEASURE(n * sizeof *samples, "GB/s", tally(ROUNDS(20), n, samples, bins));
  PRINT_RESULT(bins, BINS);
}
