// The bandwidth of main memory, on arrays far larger than any cache, with OpenMP's threads.
// It takes the MiB of each array and the number of rounds, and prints the best GB/s of each pattern.
// Only the bytes that the source names count, not those that a cache reads before it writes.
#include "../kernels/kernel.h"

static volatile uint64_t sink;

static void read_one(size_t n, uint64_t *a, const uint64_t *b) {
  (void)b;
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < n; i++) sum += a[i];
  sink = sum;
}

static void map(size_t n, uint64_t *a, const uint64_t *b) {
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) a[i] = b[i] + 1;
}

static void update(size_t n, uint64_t *a, const uint64_t *b) {
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) a[i] += b[i];
}

int main(int argc, char **argv) {
  struct {
    const char *name;
    void (*run)(size_t, uint64_t *, const uint64_t *);
    int accesses;
  } patterns[] = {{"s+=a[i]", read_one, 1}, {"a[i]=b[i]+1", map, 2}, {"a[i]+=b[i]", update, 3}};
  if (argc != 3) return fprintf(stderr, "usage: %s MIB ROUNDS\n", argv[0]), 1;
  size_t bytes = (size_t)atoi(argv[1]) << 20, n = bytes / sizeof(uint64_t);
  uint64_t *a = zeros(n, sizeof *a), *b = zeros(n, sizeof *b);
  // Pages that were never written all share one frame.
  map(n, b, a);
  map(n, a, b);
  for (size_t p = 0; p < sizeof patterns / sizeof *patterns; p++) {
    double best = 0;
    for (int round = atoi(argv[2]); round > 0; round--) {
      long long start = nanoseconds();
      patterns[p].run(n, a, b);
      double rate = (double)(patterns[p].accesses * bytes) / (double)(nanoseconds() - start);
      if (rate > best) best = rate;
    }
    printf("%s %.1f\n", patterns[p].name, best);
  }
}
