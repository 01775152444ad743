// What the kernels share: sizes that no compiler can foresee, seeded inputs, a timer and a hash.
#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The first size if the program's argument is "small", else the second. For use in main.
#define SIZE(small, large) opaque(argc > 1 && strcmp(argv[1], "small") == 0 ? (small) : (large))

// Runs a call, and reports its time on stderr.
#define TIMED(call)                                              \
  do {                                                           \
    long long start = nanoseconds();                             \
    call;                                                        \
    fprintf(stderr, "kernel: %lld ns\n", nanoseconds() - start); \
  } while (0)

static inline int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Uniform in [0, 1).
static inline double uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (double)(state >> 11) * 0x1p-53;
}

static inline void *zeros(size_t count, size_t size) {
  void *p = calloc(count, size);
  if (!p) {
    perror("calloc");
    exit(1);
  }
  return p;
}

// Doubles, uniform in [-1, 1).
static inline void *random_doubles(size_t count) {
  double *p = zeros(count, sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = 2 * uniform() - 1;
  return p;
}

// An n by n matrix that is symmetric and diagonally dominant, and so needs no pivoting.
static inline void *dominant_matrix(size_t n) {
  double *a = random_doubles(n * n);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) a[i * n + j] = a[j * n + i];
    a[i * n + i] += n + 1;
  }
  return a;
}

// FNV-1a.
static inline void print_hash(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  uint64_t h = 14695981039346656037u;
  while (bytes--) h = (h ^ *p++) * 1099511628211u;
  printf("%s %016llx\n", name, (unsigned long long)h);
}

#endif
