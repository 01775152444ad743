// What the programs here share. Each prints a checksum, and its kernel's time on standard error.
#include <hpvm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#pragma clang diagnostic ignored "-Wunused-parameter" // the sizes of buffers

#define PACKED struct __attribute__((packed))

static inline long index_x(void) { return __hpvm__getNodeInstanceID_x(__hpvm__getNode()); }

static inline long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline float *ramp(size_t n) {
  float *values = malloc(n * sizeof *values);
  if (values == NULL) exit(1);
  for (size_t i = 0; i < n; i++) values[i] = (float)(i % 1000) / 1000;
  return values;
}

static inline void report(long start, const float *values, size_t n) {
  fprintf(stderr, "kernel: %ld ns\n", now_ns() - start);
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += values[i];
  printf("%a\n", sum);
}
