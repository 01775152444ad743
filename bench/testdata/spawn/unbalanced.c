// Counts the nodes of random trees in which a node has, on average, just under one child. Most die at
// once, and a few hold nearly all the work.
#include "tasks.h"

#include <stdint.h>
#include <stdio.h>

enum { CHILDREN = 4, MAX_TREES = 20000, ODDS = 1 << 16, FERTILE = ODDS / CHILDREN - 16 };

static uint64_t scramble(uint64_t x) {
  for (int i = 0; i < 50; i++) x = (x ^ x >> 31) * 0x9e3779b97f4a7c15u + 1;
  return x;
}

static void grow(long *size, uint64_t seed);

static inline long grow_all(long *sizes, int count, uint64_t seed) {
  GROUP;
  for (int i = 0; i < count; i++) {
    SPAWN(grow(&sizes[i], seed + (uint64_t)i));
  }
  SYNC;
  long total = 0;
  for (int i = 0; i < count; i++) total += sizes[i];
  return total;
}

static void grow(long *size, uint64_t seed) {
  long sizes[CHILDREN];
  seed = scramble(seed);
  *size = 1 + ((seed >> 32) % ODDS < FERTILE ? grow_all(sizes, CHILDREN, seed) : 0);
}

int main(int argc, char **argv) {
  static long sizes[MAX_TREES];
  long total;
  START(total = grow_all(sizes, argc > 1 ? 10 : MAX_TREES, 1));
  printf("%ld\n", total);
}
