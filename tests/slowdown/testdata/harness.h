// What the generated kernels share. A program is run as `program KERNEL ROUNDS`. It prints a hash of the
// results, and on standard error the nanoseconds that the rounds took.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile long hidden;
static long hide(long x) { return hidden = x, hidden; }

static uint64_t state = 1;
static unsigned draw(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

static uint64_t digest = 14695981039346656037u;
static void absorb(const void *data, size_t bytes) {
  for (const unsigned char *p = data; bytes--; p++) digest = (digest ^ *p) * 1099511628211u;
}

static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static void *room(size_t bytes) {
  void *p = malloc(bytes);
  if (!p) exit(2);
  return p;
}

// Values from 1 to 4 keep sums from overflowing, and means from becoming subnormal.
#define FILL(p, count) for (long i_ = 0; i_ < (count); i_++) (p)[i_] = 1 + draw() % 4
#define ROWS(table, data, rows, length) for (long i_ = 0; i_ < (rows); i_++) (table)[i_] = (data) + i_ * (length)
#define SHUFFLE(table, rows)                                                                                  \
  for (long i_ = (rows) - 1; i_ > 0; i_--) {                                                                  \
    long j_ = draw() % i_;                                                                                    \
    void *row_ = (table)[i_];                                                                                 \
    (table)[i_] = (table)[j_], (table)[j_] = row_;                                                            \
  }
