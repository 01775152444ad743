// Histograms and reductions whose parts lie in shared memory, and those that are too large for it.
// flags: -ffast-math
// check: kernels
#include "../gpu.h"

KERNEL void count(int n, unsigned bins, const int *key, int *restrict counts, long *restrict others) {
  for (int i = 0; i < n; i++) { // remark: bins in shared memory
    counts[key[i] % bins]++;
    others[key[i] & 7] ^= i * 0x100000001;
  }
}

KERNEL void weigh(int n, int bins, const int *key, float *restrict sums) {
  for (int i = 0; i < n; i++) sums[(unsigned)key[i] % bins] += i % 5;
}

KERNEL long last_and_best(int n, const int *key) {
  int last = -1, best = 0, most = -1;
  long sum = 5;
  for (int i = 0; i < n; i++) { // remark: a block of threads
    if (key[i] % 97 == 0) last = i;
    if (key[i] > most) most = key[i], best = i;
    sum += key[i];
  }
  return (sum * 1000 + last) * 1000 + best;
}

int main(void) {
  static const int shapes[][2] = {{1, 1}, {255, 3}, {257, 100}, {900, 700}, {600, 13000}};
  for (int s = 0; s < 5; s++) {
    int n = hide(shapes[s][0]), bins = hide(shapes[s][1]), *key = indices(n, bins), *counts = ints(bins);
    long others[8] = {-900, -3, 0, 8};
    float *sums = calloc(bins, sizeof *sums);
    key[n / 2] = bins - 1;
    SHOW(count(n, bins, key, counts, others), counts, bins);
    show("others", others, sizeof others);
    SHOW(weigh(n, bins, key, sums), sums, bins);
    printf("%ld\n", last_and_best(n, key));
  }
}
