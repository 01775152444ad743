// The upper triangle of the Gram matrix G = V V', a symmetric rank-k product.
#include "kernel.h"

static void gram(int count, int dim, double v[count][dim], double g[count][count]) {
  for (int p = 0; p < count; p++)
    for (int q = p; q < count; q++) {
      g[p][q] = 0;
      for (int d = 0; d < dim; d++) g[p][q] += v[p][d] * v[q][d];
    }
}

int main(int argc, char **argv) {
  int count = SIZE(70, 1300), dim = SIZE(37, 1000);
  void *v = random_doubles(count * dim), *g = zeros(count * count, sizeof(double));
  TIMED(gram(count, dim, v, g));
  print_hash("g", g, sizeof(double[count][count]));
}
