// The fixed part of a generated program: it draws the inputs of each kernel and hashes its results.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// No size exceeds LARGEST, and no subscript of a matrix reaches PAD beyond the largest size.
enum { LARGEST = 76, PAD = 4, DIM = LARGEST + PAD, BINS = 16 };
// A buffer holds two planes or one of pairs, and leaves room to start another array inside it.
enum { SLACK = 2 * DIM, CELLS = 2 * DIM * DIM + SLACK, MAX_ARRAYS = 8 };

enum element { UNSIGNED, FLOAT, DOUBLE };
enum run { EMPTY, SINGLE, ODD, SQUARE, OBLONG, SHARED_ROWS, OVERLAPPING, OVERLAPPING_LARGE, RUNS };

static struct {
  enum run run;
  enum element element;
  int n, m, p, shift, width;
  double alpha, beta;
  int key[DIM];
  unsigned totals[BINS + 4];
  void *buffers[MAX_ARRAYS], *tables[MAX_ARRAYS];
  int buffer_count, table_count;
} in;

static volatile uint64_t seed;
static uint64_t hash;

static uint64_t advance(uint64_t state) { return state * 6364136223846793005u + 1442695040888963407u; }

static int draw(int low, int high) {
  seed = advance(seed);
  return low + (int)((seed >> 33) % (unsigned)(high - low + 1));
}

static size_t element_size(void) { return in.element == DOUBLE ? 8 : 4; }

static void *allocate(size_t bytes) {
  void *p = malloc(bytes);
  if (!p) exit(2);
  return p;
}

static void mix(uint64_t bits) {
  hash = (hash ^ bits) * 1099511628211u;
  hash ^= hash >> 29;
}

// Floating-point values start in [-1, 1].
NOINLINE static void fill(void *data, int count) {
  uint64_t state = seed;
  for (char *at = data; count--; at += element_size()) {
    state = advance(state);
    unsigned u = state >> 32;
    double d = (double)(int64_t)state * 0x1p-63;
    float f = d;
    if (in.element == UNSIGNED) memcpy(at, &u, sizeof u);
    if (in.element == FLOAT) memcpy(at, &f, sizeof f);
    if (in.element == DOUBLE) memcpy(at, &d, sizeof d);
  }
  seed = state;
}

// Values stay finite unless overlap feeds a sum back into its own terms. Then all NaNs count as
// one, since their sign and payload are not promised.
NOINLINE static void absorb(const void *data, int count) {
  for (const char *at = data; count--; at += element_size()) {
    unsigned u;
    float f;
    double d;
    if (in.element == UNSIGNED) memcpy(&u, at, sizeof u), d = u;
    else if (in.element == FLOAT) memcpy(&f, at, sizeof f), d = f;
    else memcpy(&d, at, sizeof d);
    if (!isfinite(d) && in.run < OVERLAPPING) {
      fputs("a value is not finite\n", stderr);
      exit(3);
    }
    uint64_t bits = 0;
    if (!isnan(d)) memcpy(&bits, &d, sizeof d);
    mix(bits);
  }
}

NOINLINE static void begin_run(enum run run, enum element element) {
  in.run = run, in.element = element;
  in.n = draw(1, 15) | 1, in.m = draw(2, 35), in.p = draw(1, 5);
  if (run == EMPTY) *(draw(0, 1) ? &in.n : &in.m) = 0, in.p = draw(0, 2);
  if (run == SINGLE) *(draw(0, 1) ? &in.n : &in.m) = 1;
  if (run == SQUARE || run == OVERLAPPING_LARGE) in.n = in.m = draw(64, LARGEST);
  if (run == OBLONG) in.n = draw(32, LARGEST), in.m = draw(32, LARGEST);
  int largest = MAX(MAX(in.n, in.m), in.p);
  in.width = largest + PAD;
  in.shift = draw(0, PAD - 1);
  in.alpha = draw(300, 599) / 999.0, in.beta = draw(-399, 399) / 997.0;
  for (int i = 0; i < DIM; i++) in.key[i] = draw(0, largest);
  for (int i = 0; i < BINS + 4; i++) in.totals[i] = draw(0, 99);
}

NOINLINE static void *fresh_array(void) {
  void *p = in.buffers[in.buffer_count++] = allocate(CELLS * element_size());
  fill(p, CELLS);
  return p;
}

// In the overlapping runs, an array mostly starts a few whole items into an earlier one.
NOINLINE static void *array(int elements_per_item) {
  if (in.run < OVERLAPPING || in.buffer_count == 0 || draw(0, 3) == 0) return fresh_array();
  int offsets[] = {0, 0, 1, 2, in.m, DIM, draw(0, SLACK)};
  int offset = offsets[draw(0, 6)] / elements_per_item * elements_per_item;
  return (char *)in.buffers[draw(0, in.buffer_count - 1)] + offset * element_size();
}

// Gives the offsets of a table's rows: in order or reversed, and in one run repeated or overlapping.
NOINLINE static void lay_out_rows(int offset[DIM]) {
  int reversed = draw(0, 1);
  for (int i = 0; i < DIM; i++) offset[i] = (reversed ? DIM - 1 - i : i) * DIM;
  if (in.run != SHARED_ROWS) return;
  for (int times = draw(1, 3); times > 0; times--) {
    int row = draw(0, in.n), other = draw(0, in.n);
    offset[row] = offset[other] + draw(0, 2);
  }
}

#define DEFINE_TYPES(T)                                              \
  struct T##_pair { T x, y; };                                       \
  NOINLINE T **T##_rows(T *base) {                                   \
    int offset[DIM];                                                 \
    lay_out_rows(offset);                                            \
    T **rows = allocate(DIM * sizeof *rows);                         \
    for (int i = 0; i < DIM; i++) rows[i] = base + offset[i];        \
    return in.tables[in.table_count++] = rows;                       \
  }
DEFINE_TYPES(unsigned)
DEFINE_TYPES(float)
DEFINE_TYPES(double)

NOINLINE static void end_run(void) {
  for (int i = 0; i < BINS + 4; i++) mix(in.totals[i]);
  while (in.buffer_count > 0) {
    absorb(in.buffers[--in.buffer_count], CELLS);
    free(in.buffers[in.buffer_count]);
  }
  while (in.table_count > 0) free(in.tables[--in.table_count]);
}

// Each kernel has its own seed and hash, so that it can be cut out of a failing program.
NOINLINE static void check(const char *name, uint64_t kernel_seed, enum element element, void (*call)(void)) {
  seed = kernel_seed, hash = 0;
  for (int run = 0; run < RUNS; run++) {
    begin_run(run, element);
    call();
    end_run();
  }
  printf("%s %016llx\n", name, (unsigned long long)hash);
  fflush(stdout);
}
