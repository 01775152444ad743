// The plain product of two square matrices in each order of its loops, and OpenBLAS's, in turn.
// It takes the side and the number of rounds, and prints the best GFLOP/s of each.
#include "../kernels/kernel.h"

// The one function of OpenBLAS that is needed, so that its header is not.
void cblas_dgemm(int layout, int transpose_a, int transpose_b, int rows, int columns, int steps, double alpha, const double *a,
                 int a_stride, const double *b, int b_stride, double beta, double *c, int c_stride);

#define ORDER(x, y, z)                                                                           \
  __attribute__((noinline)) void x##y##z(int n, double *c, const double *a, const double *b) { \
    for (int x = 0; x < n; x++)                                                                  \
      for (int y = 0; y < n; y++)                                                                \
        for (int z = 0; z < n; z++) c[i * n + j] += a[i * n + k] * b[k * n + j];                 \
  }
ORDER(i, j, k) ORDER(i, k, j) ORDER(j, i, k) ORDER(j, k, i) ORDER(k, i, j) ORDER(k, j, i)

static void openblas(int n, double *c, const double *a, const double *b) {
  enum { ROW_MAJOR = 101, AS_IT_IS = 111 };
  cblas_dgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1, a, n, b, n, 1, c, n);
}

int main(int argc, char **argv) {
  struct {
    const char *name;
    void (*run)(int, double *, const double *, const double *);
    double best;
  } ways[] = {{"OpenBLAS", openblas, 0}, {"ijk", ijk, 0}, {"ikj", ikj, 0}, {"jik", jik, 0}, {"jki", jki, 0}, {"kij", kij, 0}, {"kji", kji, 0}};
  enum { WAYS = sizeof ways / sizeof *ways };
  if (argc != 3) return fprintf(stderr, "usage: %s SIDE ROUNDS\n", argv[0]), 1;
  int n = atoi(argv[1]), rounds = atoi(argv[2]);
  double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
  for (int round = 0; round < rounds; round++)
    for (int w = 0; w < WAYS; w++) {
      // The threads of the last one spin for a while before they sleep.
      if (w < 2) nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
      long long start = nanoseconds();
      ways[w].run(n, c, a, b);
      double rate = 2.0 * n * n * n / (double)(nanoseconds() - start);
      if (rate > ways[w].best) ways[w].best = rate;
    }
  for (int w = 0; w < WAYS; w++) printf("%s %.1f\n", ways[w].name, ways[w].best);
}
