// Stencils as a share of the processor's arithmetic peak. It takes the number of time steps and of rounds, and prints the best
// percentage of each. The peak is the time that a stencil's additions, multiplications and divisions would take on
// registers alone, at the rates that are measured here for each kind and for a mix. A multiply-add counts as a multiplication.
#include "../kernels/kernel.h"

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif
#if defined(__x86_64__)
#define OPAQUE(x) __asm__ volatile("" : "+v"(x))
#else
#define OPAQUE(x) __asm__ volatile("" : "+w"(x))
#endif
typedef double Vector __attribute__((vector_size(8 * LANES)));

#define KERNEL __attribute__((noinline)) static void
#define EACH(i, first, end) for (int i = first; i < end; i++)
#define INSIDE(i, n) EACH(i, 1, n - 1)

// Each function returns the nanoseconds of one operation on one lane. No operation waits for another.
#define COST(name, first, second)                                     \
  __attribute__((min_vector_width(64 * LANES))) static double name(void) { \
    enum { TRIPS = 200000, PAIRS = 8 };                               \
    Vector x = (Vector){0} + 1.25, y = x + 2;                         \
    long long start = nanoseconds();                                  \
    _Pragma("clang loop unroll_count(PAIRS)") EACH(i, 0, TRIPS * PAIRS) { \
      OPAQUE(x);                                                      \
      OPAQUE(y);                                                      \
      Vector a = first, b = second;                                   \
      OPAQUE(a);                                                      \
      OPAQUE(b);                                                      \
    }                                                                 \
    return (double)(nanoseconds() - start) / (2.0 * TRIPS * PAIRS * LANES); \
  }
COST(addition, x + y, x - y)
COST(multiplication, x * y, x * x)
COST(mix, x + y, x * y)
COST(division, x / y, y / x)

KERNEL line(int steps, int n, double *a, double *b) {
  EACH(t, 0, steps) {
    INSIDE(i, n) b[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.3333;
    INSIDE(i, n) a[i] = (b[i - 1] + b[i] + b[i + 1]) * 0.3333;
  }
}

#define CROSS(a) (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j])
KERNEL plane(int steps, int n, double a[n][n], double b[n][n]) {
  EACH(t, 0, steps) {
    INSIDE(i, n) INSIDE(j, n) b[i][j] = CROSS(a) * 0.2;
    INSIDE(i, n) INSIDE(j, n) a[i][j] = CROSS(b) * 0.2;
  }
}

#define FACES(a) (a[i][j][k - 1] + a[i][j][k + 1] + a[i][j - 1][k] + a[i][j + 1][k] + a[i - 1][j][k] + a[i + 1][j][k])
#define STAR(a) (a[i][j][k] + 0.1 * (FACES(a) - 6 * a[i][j][k]))
KERNEL space(int steps, int n, double a[n][n][n], double b[n][n][n]) {
  EACH(t, 0, steps) {
    INSIDE(i, n) INSIDE(j, n) INSIDE(k, n) b[i][j][k] = STAR(a);
    INSIDE(i, n) INSIDE(j, n) INSIDE(k, n) a[i][j][k] = STAR(b);
  }
}

KERNEL in_place(int steps, int n, double a[n][n]) {
  EACH(t, 0, steps) INSIDE(i, n) INSIDE(j, n) a[i][j] = CROSS(a) / 5;
}

KERNEL fields(int steps, int n, double x[n][n], double y[n][n], double h[n][n]) {
  EACH(t, 0, steps) {
    INSIDE(i, n) INSIDE(j, n) y[i][j] -= 0.5 * (h[i][j] - h[i - 1][j]);
    INSIDE(i, n) INSIDE(j, n) x[i][j] -= 0.5 * (h[i][j] - h[i][j - 1]);
    INSIDE(i, n) INSIDE(j, n) h[i][j] -= 0.5 * (x[i][j + 1] - x[i][j] + y[i + 1][j] - y[i][j]);
  }
}

static void run(int kind, int steps, int n, void *a, void *b, void *c) {
  switch (kind) {
  case 0: line(steps, n, a, b); break;
  case 1: plane(steps, n, a, b); break;
  case 2: space(steps, n, a, b); break;
  case 3: in_place(steps, n, a); break;
  default: fields(steps, n, a, b, c);
  }
}

static double greater(double a, double b) { return a > b ? a : b; }

static double fastest(double (*cost)(void)) {
  double rate = 0;
  EACH(round, 0, 5) rate = greater(rate, 1 / cost());
  return 1 / rate;
}

int main(int argc, char **argv) {
  enum { ELEMENTS = 2000 * 2000, KINDS = 5 };
  // The operations are those of one point in one step.
  static const struct {
    const char *name;
    int side, dimensions, additions, multiplications, divisions;
  } stencils[KINDS] = {{"jacobi-1d", 1000000, 1, 4, 2, 0},
                       {"jacobi-2d", 1300, 2, 8, 2, 0},
                       {"heat-3d", 120, 3, 10, 4, 0},
                       {"gauss-seidel", 2000, 2, 4, 0, 1},
                       {"fdtd-2d", 1100, 2, 5, 3, 0}};
  const char *threads = getenv("WEFT_NUM_THREADS");
  if (argc != 3 || !threads) return fprintf(stderr, "usage: WEFT_NUM_THREADS=N %s STEPS ROUNDS\n", argv[0]), 1;
  int steps = atoi(argv[1]);
  double add = fastest(addition), multiply = fastest(multiplication), either = fastest(mix), divide = fastest(division);
  fprintf(stderr, "each thread, GOP/s: add %.1f, multiply %.1f, both %.1f, divide %.1f\n", 1 / add, 1 / multiply, 1 / either, 1 / divide);
  double *a = random_doubles(ELEMENTS), *b = random_doubles(ELEMENTS), *c = random_doubles(ELEMENTS);
  EACH(kind, 0, KINDS) {
    int additions = stencils[kind].additions, multiplications = stencils[kind].multiplications;
    double least = greater(greater(additions * add, multiplications * multiply),
                           greater((additions + multiplications) * either, stencils[kind].divisions * divide));
    EACH(dimension, 0, stencils[kind].dimensions) least *= stencils[kind].side - 2;
    double best = 0;
    for (int round = atoi(argv[2]); round > 0; round--) {
      long long start = nanoseconds();
      run(kind, steps, opaque(stencils[kind].side), a, b, c);
      best = greater(best, least * steps / atoi(threads) / (double)(nanoseconds() - start));
    }
    printf("%s %.1f\n", stencils[kind].name, 100 * best);
  }
}
