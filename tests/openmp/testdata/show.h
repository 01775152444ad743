// What the programs share.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

static void show(const char *name, const void *data, size_t bytes) {
  uint64_t hash = 14695981039346656037ULL;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ULL;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

static double *numbers(int n) {
  double *x = (double *)malloc((n + 1) * sizeof *x);
  for (int i = 0; i < n; i++) x[i] = (i * 7919 % 1009) / 1009.0 - 0.3;
  return x;
}
