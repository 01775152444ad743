// A matrix product as a textbook writes it. There is nothing in it for weft: no pragma, no restrict.
#include <stdio.h>
#include <stdlib.h>

static double *random_matrix(int n, unsigned seed) {
  double *m = malloc(sizeof(double) * n * n);
  if (!m) {
    perror("matmul");
    exit(1);
  }
  for (int i = 0; i < n * n; i++) {
    seed = seed * 1664525u + 1013904223u;
    m[i] = (seed >> 8) / 16777216.0 - 0.5;
  }
  return m;
}

static void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// Every bit of every element counts.
static unsigned long long checksum(const void *data, size_t size) {
  const unsigned char *bytes = data;
  unsigned long long sum = 0;
  for (size_t i = 0; i < size; i++)
    sum = sum * 1000003 + bytes[i];
  return sum;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1400;
  if (n < 1 || n > 20000) {
    fprintf(stderr, "usage: matmul [SIZE], with SIZE from 1 to 20000\n");
    return 2;
  }
  double *a = random_matrix(n, 1), *b = random_matrix(n, 2), *c = random_matrix(n, 3);
  multiply(n, a, b, c);
  printf("%d x %d, checksum %016llx\n", n, n, checksum(c, sizeof(double) * n * n));
  free(a);
  free(b);
  free(c);
  return 0;
}
