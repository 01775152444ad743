// Measures the constants of runtime/src/gpu/cost.c through the runtime itself, in nanoseconds. It is built
// without the cost model. With the second argument "cpu", and the GPU off, it measures those of the CPU, and
// with "copies" the copies; both are for one worker.
#include "../programs/measure.h"

#include <string.h>

#define SESSION __attribute__((noinline)) // the data goes back to the host when it returns

enum {
  STEP_INSTRUCTIONS = 7, // in stir: four to compute, three to loop
  TRIALS = 4,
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

// A call through a pointer does not share its caller's session, so each copies its data.
static void (*volatile apart)(int, const unsigned *, unsigned *) = write_all;

int main(int argc, char **argv) {
  long long start_up = nanoseconds() - loaded;
  int n = SIZE(1 << 10, 1 << 25), warp = opaque(32);
  int many = SIZE(8, 2000), steps = SIZE(8, 4000);
  unsigned *x = zeros(n, sizeof *x), *y = zeros(n, sizeof *y);
  for (int i = 0; i < n; i++) x[i] = (unsigned)(uniform() * 0x1p32);
  double both_ways = 2.0 * n * sizeof *x;
  if (argc > 2 && strcmp(argv[2], "cpu") == 0) {
    printf("CPU_INSTRUCTION=%.3g\n", instruction(many, steps, x) / many);
    printf("CPU_BYTE=%.3g\n", TIME_ROUNDS(TRIALS, write_all(n, x, y)) / both_ways);
    return 0;
  }
  if (argc > 2) return printf("COPIED_BYTE=%.3g\n", TIME_ROUNDS(TRIALS, apart(n, x, y)) / both_ways), 0;
  printf("START_UP=%.3g\n", (double)start_up);
  long long first = nanoseconds();
  write_all(warp, x, y);
  printf("COMPILE=%.3g\n", (double)(nanoseconds() - first));
  printf("THREAD_INSTRUCTION=%.3g\n", instruction(warp, steps * many / 8, x));
  double launch = stirring(many, warp, opaque(1), x);
  printf("LAUNCH=%.3g\n", launch);
  printf("WAIT=%.3g\n", (TIME_ROUNDS(many, apart(warp, x, y)) - launch) / 2);
  print_hash("x", x, n * sizeof *x);
  print_hash("y", y, n * sizeof *y);
}
