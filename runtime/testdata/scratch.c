// Scratch blocks are distinct and used again, and the tests of rows and hulls agree with comparing all pairs.
#include "process.h"

#include <errno.h>

static void use_blocks(uint64_t worker) {
  for (size_t round = 0; round < 200; round++) {
    size_t size = 1 + (round * 7919) % 100000;
    char *block = weft_rt_scratch(size);
    CHECK(block && (uintptr_t)block % 64 == 0);
    block[0] = block[size - 1] = (char)worker;
    sched_yield();
    CHECK(block[0] == (char)worker && block[size - 1] == (char)worker);
    weft_rt_release(block);
  }
}

static void check_blocks(void) {
  errno = EDOM;
  CHECK(!weft_rt_scratch(UINT64_MAX) && !weft_rt_scratch(UINT64_MAX / 4) && errno == EDOM);
  int *held[400]; // more than the runtime keeps track of
  for (int i = 0; i < 400; i++) *(held[i] = weft_rt_scratch(sizeof(int))) = i;
  for (int i = 0; i < 400; i++) CHECK(*held[i] == i), weft_rt_release(held[i]);
  for (int round = 0; round < 2; round++) {
    char *block = weft_rt_scratch(5 * MIB);
    CHECK((*block)++ == round);
    weft_rt_release(block);
  }
}

enum { MOST_SPANS = 14, MOST_ROWS = 150 };

static uintptr_t row_of(const struct weft_span *s, int i) {
  return s->stride ? *(const uintptr_t *)(s->start + i * s->stride) : (uintptr_t)s->start;
}

static bool all_pairs_apart(const struct weft_span *spans, int count) {
  for (const struct weft_span *a = spans; a < spans + count; a++)
    for (const struct weft_span *b = spans; a->written && a->lo < a->hi && b < spans + count; b++)
      for (int i = 0; i < a->count && b->lo < b->hi; i++)
        for (int j = 0; j < b->count; j++)
          if ((a != b || i != j) && row_of(a, i) + a->lo < row_of(b, j) + b->hi && row_of(b, j) + b->lo < row_of(a, i) + a->hi)
            return false;
  return true;
}

// Each row has 16 bytes of its own, in tables that are interleaved or not. A few rows then move or grow.
static struct weft_span random_span(uintptr_t *table, int number, int spans, bool interleaved, uintptr_t base) {
  int count = rand() % (rand() % 4 ? 12 : MOST_ROWS), order = rand() % 3, step = 1 + rand() % 2;
  bool clustered = rand() % 4 == 0;
  for (int i = 0; i < count; i++) {
    int place = order == 1 ? count - 1 - i : i, other = order == 2 ? rand() % (i + 1) : i;
    table[i * step] = table[other * step];
    table[other * step] = base + 16 * (interleaved ? place * spans + number : number * MOST_ROWS + place) + (clustered && place > count / 2 ? 1 << 24 : 0);
  }
  if (count && rand() % (2 * spans) == 0) table[rand() % count * step] = table[rand() % count * step] + rand() % 65 - 32;
  int shift = 8 * (rand() % 3 - 1), slack = rand() % 2 ? 0 : rand() % 18;
  for (int i = 0; i < count; i++) table[i * step] -= shift;
  struct weft_span s = {(char *)table, step * (int)sizeof *table, count, shift, shift + 16 - slack + (rand() % (4 * spans) == 0), rand() % 2};
  if (count && rand() % 4 == 0) s.start += (count - 1) * s.stride, s.stride = -s.stride;
  if (count && rand() % 6 == 0) s.start = (char *)table[0], s.stride = 0, s.count = 1 + (rand() % 8 == 0);
  return s;
}

static void check_rows(void) {
  static uintptr_t tables[MOST_SPANS][2 * MOST_ROWS];
  int answers[2] = {0};
  for (int round = 0; round < 6000; round++) {
    struct weft_span spans[MOST_SPANS];
    int count = 1 + rand() % (round % 8 ? 3 : MOST_SPANS);
    uintptr_t base = round % 5 ? 4096 : UINTPTR_MAX / 2 - 500;
    for (int i = 0; i < count; i++) spans[i] = random_span(tables[i], i, count, round % 3, base);
    bool apart = all_pairs_apart(spans, count);
    CHECK(weft_rt_apart(spans, count) == apart);
    answers[apart]++;
  }
  CHECK(answers[false] > 500 && answers[true] > 500);
  CHECK(!weft_rt_apart(&(struct weft_span){(char *)UINTPTR_MAX - 3, 0, 1, 0, 8, true}, 1));
}

static bool all_hulls_apart(const struct weft_hull *table, int rows, int arrays, uint64_t written) {
  for (int i = 0; i < rows * arrays; i++)
    for (int j = 0; j < rows * arrays; j++)
      if (written >> i % arrays & 1 && i / arrays != j / arrays && table[i].lo < table[j].hi && table[j].lo < table[i].hi) return false;
  return true;
}

static void check_hulls(void) {
  enum { MOST = 12, ARRAYS = 3 };
  int answers[2] = {0};
  for (int round = 0; round < 6000; round++) {
    struct weft_hull table[MOST * ARRAYS];
    int rows = 1 + rand() % MOST, arrays = 1 + rand() % ARRAYS;
    uint64_t written = 1 + rand() % ((1 << arrays) - 1);
    for (int i = 0; i < rows * arrays; i++) {
      int64_t lo = rand() % 500;
      table[i] = rand() % 5 ? (struct weft_hull){lo, lo + 1 + rand() % 8} : (struct weft_hull){INT64_MAX, INT64_MIN};
    }
    bool apart = all_hulls_apart(table, rows, arrays, written);
    CHECK(weft_rt_hulls_apart(table, rows, arrays, written, true) == apart);
    answers[apart]++;
  }
  CHECK(answers[false] > 500 && answers[true] > 500);
  // Taken together, the rows of the first array enclose the second.
  CHECK(!weft_rt_hulls_apart((struct weft_hull[]){{0, 8}, {16, 24}, {32, 40}, {16, 24}}, 2, 2, 1, false));
  CHECK(weft_rt_hulls_apart((struct weft_hull[]){{0, 8}, {16, 24}, {8, 16}, {16, 24}}, 2, 2, 1, false));
}

int main(void) {
  check_blocks();
  check_rows();
  check_hulls();
  on_every_worker(use_blocks);
}
