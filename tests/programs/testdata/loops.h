// What the programs about independent loops share.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

// hide keeps a value from both compilers.
static inline int hide(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline uint32_t next_random(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return state >> 8;
}

// Arrays come from a pool, so that leak checkers have nothing to say.
static void *pool[4096];
static int pooled;

KERNEL static void *bytes(size_t count) {
  unsigned char *p = (unsigned char *)(pool[pooled++] = malloc(count));
  for (size_t i = 0; i < count; i++) p[i] = next_random();
  return p;
}

KERNEL static int *ints(size_t count) {
  int *p = (int *)bytes(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = next_random() % 1000;
  return p;
}

KERNEL static double *doubles(size_t count) {
  double *p = (double *)bytes(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = next_random() / 1e6;
  return p;
}

KERNEL static void show(const char *name, const void *data, size_t size) {
  uint64_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 1000003 + ((const unsigned char *)data)[i];
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

// SHOW runs a kernel and prints the hash of count elements of an array.
#define SHOW(call, array, count) (call, show(#call, array, (count) * sizeof *(array)))
