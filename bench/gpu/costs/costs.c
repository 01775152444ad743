// Measures the constants of runtime/src/gpu/cost.c through the runtime itself, in nanoseconds. It is built
// without the cost model. With a second argument, and the GPU off, it measures those of the CPU.
#include "../programs/measure.h"

#define SESSION __attribute__((noinline)) // the data goes back to the host when it returns

enum {
  STEP_INSTRUCTIONS = 7, // in stir: four to compute, three to loop
  TRIALS = 3,
};

static long long loaded;

__attribute__((constructor)) static void note_load(void) { loaded = nanoseconds(); }

static inline void stir(int n, int steps, unsigned *x) {
  for (int i = 0; i < n; i++) {
    unsigned v = x[i];
    for (int s = 0; s < steps; s++) v = (v ^ v >> 7) * 2654435761u + s;
    x[i] = v;
  }
}

SESSION static double stirring(int rounds, int n, int steps, unsigned *x) { return TIME_ROUNDS(rounds, stir(n, steps, x)); }

static double instruction(int n, int steps, unsigned *x) { return stirring(TRIALS, n, steps, x) / steps / STEP_INSTRUCTIONS; }

SESSION static void write_all(int n, const unsigned *restrict x, unsigned *restrict y) {
  for (int i = 0; i < n; i++) y[i] = x[i] + 1;
}

// What may not be written whole needs a twin on the host.
SESSION static void write_some(int n, unsigned *x) {
  for (int i = 0; i < n; i++)
    if (x[i] % 16) x[i] += 16;
}

int main(int argc, char **argv) {
  long long start_up = nanoseconds() - loaded;
  int n = SIZE(1 << 10, 1 << 25), wide = SIZE(1 << 8, 1 << 20), warp = opaque(32);
  int many = SIZE(8, 2000), steps = SIZE(8, 4000);
  unsigned *x = zeros(n, sizeof *x), *y = zeros(n, sizeof *y);
  for (int i = 0; i < n; i++) x[i] = (unsigned)(uniform() * 0x1p32);
  if (argc > 2) {
    printf("CPU_INSTRUCTION=%.3g\n", instruction(many, steps, x) / many);
    return 0;
  }
  printf("START_UP=%.3g\n", (double)start_up);
  printf("GPU_INSTRUCTION=%.3g\n", instruction(wide, steps, x) / wide);
  printf("THREAD_INSTRUCTION=%.3g\n", instruction(warp, steps * many / 8, x));
  double launch = stirring(many, warp, opaque(1), x);
  printf("LAUNCH=%.3g\n", launch);
  printf("WAIT=%.3g\n", (TIME_ROUNDS(many, write_all(warp, x, y)) - launch) / 2);
  double both_ways = 2.0 * n * sizeof *x, copied = TIME_ROUNDS(TRIALS, write_all(n, x, y)) / both_ways;
  printf("COPIED_BYTE=%.3g\n", copied);
  printf("TWINNED_BYTE=%.3g\n", TIME_ROUNDS(TRIALS, write_some(n, x)) / both_ways - copied);
  print_hash("x", x, n * sizeof *x);
  print_hash("y", y, n * sizeof *y);
}
