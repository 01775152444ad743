// The evaluator never gives too small a range.
#include "../src/gpu/eval.h"
#include "gpu.h"

#include <sys/mman.h>
#include <unistd.h>

typedef __int128 wide;
typedef struct weft_range range;

static bool holds(range r, wide x) {
  return !weft_is_empty(r) && (r.lo == INT64_MIN || r.lo <= x) && (r.hi == INT64_MAX || x <= r.hi);
}

static bool is(range r, int64_t lo, int64_t hi) { return r.lo == lo && r.hi == hi; }

// Mostly near 0, a power of two or an end of the type.
static int64_t random_end(void) {
  static const int powers[] = {7, 8, 31, 32, 62, 63, 63};
  switch (below(8)) {
  case 0: return (int64_t)random_bits() >> below(64);
  case 1: return below(2) ? INT64_MIN : INT64_MAX;
  case 2:
  case 3: return (int64_t)(((below(2) ? UINT64_MAX : 1) << powers[below(LENGTH(powers))]) + (uint64_t)(below(7) - 3));
  default: return below(41) - 20;
  }
}

static range random_range(void) {
  int64_t x = random_end(), y = below(3) || x > INT64_MAX - 9 ? random_end() : x + below(9);
  return (range){weft_min(x, y), weft_max(x, y)};
}

// All of a small range; of another, its ends, what is near 0, and what lies past a missing bound.
static int members(range r, wide *found) {
  int count = 0;
  wide near[] = {r.lo, r.hi, 0, r.lo + (wide)random_bits() % ((wide)r.hi - r.lo + 1), (wide)random_bits() << 4,
                 -((wide)random_bits() << 4)};
  if ((wide)r.hi - r.lo < 40 && weft_is_bounded(r)) {
    for (wide x = r.lo; x <= r.hi; x++) found[count++] = x;
    return count;
  }
  for (size_t i = 0; i < LENGTH(near); i++)
    for (wide x = near[i] - 2; x <= near[i] + 2; x++)
      if (holds(r, x)) found[count++] = x;
  return count;
}

static bool covers(range r, const struct weft_step *s, range b, wide x, wide y) {
  wide z, size = (wide)1 << s->k;
  switch (s->op) {
  case WEFT_ADD: return holds(r, x + y);
  case WEFT_SUB: return holds(r, x - y);
  case WEFT_MUL: return holds(r, __builtin_mul_overflow(x, y, &z) ? ((x < 0) != (y < 0) ? -1 : 1) * ((wide)1 << 100) : z);
  case WEFT_DIV: return !y || holds(r, x / y);
  case WEFT_REM: return !y || holds(r, x % y);
  case WEFT_SHR: return holds(r, x >> s->k);
  case WEFT_AND: return holds(r, x & y);
  case WEFT_OR: return holds(r, x | y) && holds(r, x ^ y);
  case WEFT_MIN: return holds(r, x < y ? x : y);
  case WEFT_MAX: return holds(r, x > y ? x : y);
  case WEFT_HULL: return holds(r, x) && holds(r, y);
  case WEFT_MEET: return !holds(b, x) || holds(r, x);
  case WEFT_BETWEEN: return x > y || (holds(r, x) && holds(r, y));
  case WEFT_SIGNED: return holds(r, ((x + size / 2) & (size - 1)) - size / 2);
  case WEFT_UNSIGNED: return holds(r, x & (size - 1));
  default: return true;
  }
}

static void sound(void) {
  for (int round = 0; round < 200000; round++) {
    struct weft_step s = {.op = WEFT_ADD + below(WEFT_LOAD - WEFT_ADD), .k = below(2) ? 1 + below(64) : 1 << below(7)};
    if (s.op == WEFT_SHR) s.k--;
    range a = random_range(), b = weft_operand_count(s.op) == 2 ? random_range() : a, r = weft_rt_range_apply(&s, a, b);
    wide xs[40], ys[40];
    for (int i = members(a, xs), count = members(b, ys); i-- > 0;)
      for (int j = 0; j < count; j++) {
        if (covers(r, &s, b, xs[i], ys[j])) continue;
        fprintf(stderr, "op %d, k %ld: [%ld, %ld] and [%ld, %ld] gave [%ld, %ld]\n", s.op, s.k, a.lo, a.hi, b.lo, b.hi, r.lo, r.hi);
        exit(1);
      }
  }
}

static void tight(void) {
  const range none = WEFT_NO_INTEGER, any = WEFT_ANY_INTEGER;
  const struct { uint8_t op; int64_t k; range a, b, want; } cases[] = {
      {WEFT_ADD, 0, {1, INT64_MAX}, {-5, -3}, {-4, INT64_MAX}},
      {WEFT_ADD, 0, none, {1, 2}, none},
      {WEFT_SUB, 0, {1, 9}, {2, 3}, {-2, 7}},
      {WEFT_MUL, 0, {-2, 3}, {-8, 4}, {-24, 16}},
      {WEFT_MUL, 0, any, {0, 0}, {0, 0}},
      {WEFT_DIV, 0, {-7, 9}, {0, 2}, {-7, 9}},
      {WEFT_DIV, 0, {10, 99}, {4, 4}, {2, 24}},
      {WEFT_REM, 0, {0, INT64_MAX}, {10, 10}, {0, 9}},
      {WEFT_REM, 0, {21, 23}, {10, 10}, {1, 3}},
      {WEFT_SHR, 1, {-3, 5}, {-3, 5}, {-2, 2}},
      {WEFT_AND, 0, any, {255, 255}, {0, 255}},
      {WEFT_AND, 0, {13, 13}, {-4, -4}, {12, 12}},
      {WEFT_OR, 0, {100, 200}, {1, 1}, {99, 201}},
      {WEFT_MIN, 0, any, {3, 4}, {INT64_MIN, 4}},
      {WEFT_MAX, 0, {0, 9}, {3, 4}, {3, 9}},
      {WEFT_HULL, 0, none, {3, 4}, {3, 4}},
      {WEFT_MEET, 0, {0, 2}, {3, 4}, none},
      {WEFT_BETWEEN, 0, {1, 7}, {0, 4}, {1, 4}},
      {WEFT_BETWEEN, 0, {0, 0}, {-1, -1}, none},
      {WEFT_LEAST, 0, {1, 7}, {1, 7}, {1, 1}},
      {WEFT_GREATEST, 0, {1, 7}, {1, 7}, {7, 7}},
      {WEFT_MEAN, 5, {2, 20}, {2, 20}, {11, 11}},
      {WEFT_MEAN, 5, none, none, {5, 5}},
      {WEFT_MEAN, 5, {0, INT64_MAX}, {0, INT64_MAX}, {5, 5}},
      {WEFT_SIGNED, 8, {254, 257}, {254, 257}, {-2, 1}},
      {WEFT_UNSIGNED, 8, {-2, -1}, {-2, -1}, {254, 255}},
      {WEFT_UNSIGNED, 64, {-1, 1}, {-1, 1}, any},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    range got = weft_rt_range_apply(&(struct weft_step){.op = cases[i].op, .k = cases[i].k}, cases[i].a, cases[i].b);
    if (!is(got, cases[i].want.lo, cases[i].want.hi)) fprintf(stderr, "case %zu gave [%ld, %ld]\n", i, got.lo, got.hi), exit(1);
  }
}

static struct weft_session session;

static range load(int64_t lo, int64_t hi, int64_t stride, uint8_t bytes, uint8_t flags) {
  struct weft_step program[] = {ARG(0), ARG(1), {WEFT_BETWEEN, .b = 1}, {WEFT_LOAD, bytes, flags, .a = 2, .k = stride}};
  struct weft_footprint footprint = {.steps = program, .step_count = LENGTH(program)};
  int64_t args[] = {lo, hi};
  WEFT_EVALUATION(e, &footprint, args);
  weft_rt_evaluate(&session, &e);
  return e.values[3];
}

// Every fourth page cannot be read.
static void loads(void) {
  int64_t page = getpagesize(), size = 64 * page;
  byte *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int64_t i = 0; i < size; i += 1 + below(12)) memory[i] = (byte)random_bits();
  for (int64_t i = 0; i < size; i += 4 * page) CHECK(mprotect(memory + i, page, PROT_NONE) == 0);
  for (int round = 0; round < 3000; round++) {
    int bytes = 1 << below(4), flags = below(2) ? WEFT_POINTERS : 0;
    int64_t lo = below(size - 8), hi = lo + (below(size - 8 - lo) >> below(12)), stride = 1 + below(INT64_C(1) << below(19));
    range want = WEFT_NO_INTEGER;
    for (int64_t at = lo; at <= hi; at += stride) {
      if (at / page % 4 == 0 || (at + bytes - 1) / page % 4 == 0) continue;
      uint64_t bits = 0;
      memcpy(&bits, memory + at, bytes);
      int64_t value = (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
      if (value || bytes < 8 || !flags) want = (range){weft_min(want.lo, value), weft_max(want.hi, value)};
    }
    CHECK(is(load(address(memory) + lo, address(memory) + hi, stride, bytes, flags), want.lo, want.hi));
  }
  CHECK(weft_is_empty(load(0, 0, 8, 8, 0)) && weft_is_empty(load(1, 0, 8, 8, 0)));
  CHECK(is(load(0, INT64_MAX, 2, 2, 0), INT16_MIN, INT16_MAX) && is(load(-4, 4, 1, 1, 0), INT8_MIN, INT8_MAX));
  CHECK(is(load(8, INT64_C(1) << 46, 8, 8, 0), INT64_MIN, INT64_MAX));
  CHECK(is(load(INT64_C(1) << 55, (INT64_C(1) << 55) + (1 << 30), 4, 4, 0), INT32_MIN, INT32_MAX));
}

static byte indices[100];
static int64_t greatest_index(uint8_t flags) { return load(address(indices), address(indices) + 99, 1, 1, flags).hi; }

static void cached_loads(void) {
  CHECK(greatest_index(0) == 0 && greatest_index(WEFT_STEADY) == 0 && session.mirrors);
  indices[5] = 1; // unannounced, to show that nothing is scanned again
  CHECK(greatest_index(0) == 0);
  about_to_write(&session, indices + 99, 1);
  CHECK(greatest_index(0) == 1 && greatest_index(WEFT_STEADY) == 1);
  CHECK(run(&session, adding(indices, indices, 10, 1, 2)));
  CHECK(greatest_index(WEFT_STEADY) == 1 && weft_rt_stats.d2h_bytes == 0 && greatest_index(0) == 3);
  weft_rt_gpu_discard(&session, indices, 1);
  indices[0] = 4;
  CHECK(greatest_index(WEFT_STEADY) == 4);
  weft_rt_gpu_end(&session);
  indices[0] = 5;
  CHECK(!session.mirrors && greatest_index(WEFT_STEADY) == 5);
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct test tests[] = {{"sound", sound}, {"tight", tight}, {"loads", loads}, {"cached-loads", cached_loads}};
  return run_test(tests, LENGTH(tests), argv);
}
