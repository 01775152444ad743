// The fixed part of a generated program: it draws the inputs of each kernel and hashes its results.
// It runs the kernel that its argument names, or else all of them.
#include "harness.h"

#include <errno.h>
#include <float.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

// A buffer holds two planes or one of pairs, and leaves room to start another array inside it.
enum { SLACK = 2 * DIM, CELLS = 2 * DIM * DIM + SLACK, MAX_ARRAYS = 8, MAX_BLOCKS = 32 };

// Values stay finite in the runs before NOT_FINITE. In those after it, overlap may feed a sum back
// into its own terms.
enum run { EMPTY, SINGLE, ODD, SQUARE, OBLONG, SHARED_ROWS, ZEROS, NOT_FINITE, OVERLAPPING, OVERLAPPING_LARGE, RUNS };

struct inputs in;

static enum run run;
static enum element element;
static void *buffers[MAX_ARRAYS], *blocks[MAX_BLOCKS];
static int buffer_count, block_count;
static uint64_t seed, hash;

static uint64_t advance(uint64_t state) { return state * 6364136223846793005u + 1442695040888963407u; }

int draw(int low, int high) {
  seed = advance(seed);
  return low + (int)((seed >> 33) % (unsigned)(high - low + 1));
}

static size_t element_size(void) { return element == DOUBLE ? 8 : 4; }

static void *allocate(size_t bytes) {
  void *p = block_count < MAX_BLOCKS ? malloc(bytes) : NULL;
  if (!p) exit(2);
  return blocks[block_count++] = p;
}

static uint64_t mix(uint64_t state, uint64_t bits) {
  state = (state ^ bits) * 1099511628211u;
  return state ^ state >> 29;
}

// Ordinary values lie in [-1, 1]. Infinities and NaNs are rare, or every sum would be a NaN.
static double real_value(uint64_t random) {
  double ordinary = (double)(int64_t)random * 0x1p-63;
  if (run != ZEROS && run != NOT_FINITE) return ordinary;
  double least = element == FLOAT ? FLT_MIN : DBL_MIN, most = element == FLOAT ? FLT_MAX : DBL_MAX;
  double zeros[] = {0, 0, 0, 0, 1, least, least * ordinary}, extremes[] = {INFINITY, NAN, most * ordinary, 0, 3};
  unsigned roll = (random >> 20 & 0xffff) % (run == ZEROS ? 9 : 100);
  if (run == ZEROS && roll < 7) return copysign(zeros[roll], ordinary);
  if (run == NOT_FINITE && roll < 5) return copysign(extremes[roll], ordinary);
  return ordinary;
}

void fill(void *data, int count) {
  uint64_t state = seed;
  for (int i = 0; i < count; i++) {
    state = advance(state);
    if (element == UNSIGNED) ((unsigned *)data)[i] = state >> 32;
    if (element == FLOAT) ((float *)data)[i] = real_value(state);
    if (element == DOUBLE) ((double *)data)[i] = real_value(state);
  }
  seed = state;
}

// All NaNs count as one, since their sign and payload are not promised.
void absorb(const void *data, int count) {
  uint64_t state = hash;
  for (int i = 0; i < count; i++) {
    double d;
    if (element == UNSIGNED) d = ((const unsigned *)data)[i];
    else if (element == FLOAT) d = ((const float *)data)[i];
    else d = ((const double *)data)[i];
    if (!isfinite(d) && run < NOT_FINITE) {
      fputs("a value is not finite\n", stderr);
      exit(3);
    }
    uint64_t bits;
    memcpy(&bits, &d, sizeof d);
    state = mix(state, isnan(d) ? UINT64_MAX : bits);
  }
  hash = state;
}

void absorb_text(const char *text) {
  while (*text) hash = mix(hash, *text++);
}

static void begin_run(void) {
  in.n = draw(1, 15) | 1, in.m = draw(2, 35), in.p = draw(1, 5);
  if (run == EMPTY) *(draw(0, 1) ? &in.n : &in.m) = 0, in.p = draw(0, 2);
  if (run == SINGLE) *(draw(0, 1) ? &in.n : &in.m) = 1;
  if (run == SQUARE || run == OVERLAPPING_LARGE) in.n = in.m = draw(64, LARGEST);
  if (run == OBLONG) in.n = draw(32, LARGEST), in.m = draw(32, LARGEST);
  if (run == ZEROS || run == NOT_FINITE) in.n = draw(8, 40), in.m = draw(8, 40);
  int largest = MAX(MAX(in.n, in.m), in.p);
  in.width = largest + PAD;
  in.shift = draw(0, PAD - 1);
  in.alpha = draw(300, 599) / 999.0, in.beta = draw(-399, 399) / 997.0;
  for (int i = 0; i < DIM; i++) in.key[i] = draw(0, largest);
  for (int i = 0; i < BINS + 4; i++) in.totals[i] = draw(0, 99);
  hash = 0;
}

void *fresh_array(void) {
  void *p = buffers[buffer_count++] = allocate(CELLS * element_size());
  fill(p, CELLS);
  return p;
}

int overlaps(void) { return run >= OVERLAPPING && draw(0, 3) != 0; }

// In the overlapping runs, an array mostly starts a few whole items into an earlier one.
void *array(int elements_per_item) {
  if (buffer_count == 0 || !overlaps()) return fresh_array();
  int offsets[] = {0, 0, 1, 2, in.m, DIM, draw(0, SLACK)};
  int offset = offsets[draw(0, 6)] / elements_per_item * elements_per_item;
  return (char *)buffers[draw(0, buffer_count - 1)] + offset * element_size();
}

void *raw_memory(void) { return allocate(2 * DIM * DIM * sizeof(uint64_t)); }

void *same_or_raw_memory(void *memory) { return draw(0, 2) ? memory : raw_memory(); }

// Gives the offsets of a table's rows: in order or reversed, and in one run repeated or overlapping.
static void lay_out_rows(int offset[DIM]) {
  int reversed = draw(0, 1);
  for (int i = 0; i < DIM; i++) offset[i] = (reversed ? DIM - 1 - i : i) * DIM;
  if (run != SHARED_ROWS) return;
  for (int times = draw(1, 3); times > 0; times--) {
    int row = draw(0, in.n), other = draw(0, in.n);
    offset[row] = offset[other] + draw(0, 2);
  }
}

#define DEFINE_ROWS(T)                                        \
  T **T##_rows(T *base) {                                     \
    int offset[DIM];                                          \
    lay_out_rows(offset);                                     \
    T **rows = allocate(DIM * sizeof *rows);                  \
    for (int i = 0; i < DIM; i++) rows[i] = base + offset[i]; \
    return rows;                                              \
  }
DEFINE_ROWS(unsigned)
DEFINE_ROWS(float)
DEFINE_ROWS(double)

static void end_run(void) {
  for (int i = 0; i < BINS + 4; i++) hash = mix(hash, in.totals[i]);
  while (buffer_count > 0) absorb(buffers[--buffer_count], CELLS);
  while (block_count > 0) free(blocks[--block_count]);
}

static jmp_buf failure;

void fail(long where) {
  hash = mix(hash, where);
  longjmp(failure, 1);
}

// Prints a line with the hash of each run, and the errno that it left, if any. Each kernel has its own
// seed, so that it can be cut out of a failing program.
static void check(const struct kernel *kernel) {
  seed = kernel->seed, element = kernel->element;
  printf("%s", kernel->name);
  for (run = 0; run < RUNS; run++) {
    begin_run();
    errno = 0;
    if (!setjmp(failure)) kernel->call();
    int error = errno;
    end_run();
    printf(" %08x", (unsigned)(hash >> 16));
    if (error) printf("/%d", error);
  }
  puts("");
  fflush(stdout);
}

int main(int argc, char **argv) {
  for (const struct kernel *kernel = kernels; kernel->name; kernel++)
    if (argc < 2 || strcmp(argv[1], kernel->name) == 0) check(kernel);
}
