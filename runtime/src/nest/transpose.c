// Eight rows go together. The elements that they all have are transposed in registers, 8 by 8, and the rest one by one.
#include "transpose.h"
#include "vectors.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { SIDE = 8 };

struct copy {
  char *buffer;
  int64_t pitch;
  const struct weft_row *rows;
  int64_t count, stride, first, end;
};

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE char *in_row(struct copy c, int64_t x, int64_t y) { return (char *)(c.rows[x].origin + (uintptr_t)(y * c.stride)); }
INLINE char *in_buffer(struct copy c, int64_t x, int64_t y, int64_t size) { return c.buffer + ((y - c.first) * c.pitch + x) * size; }

// Each round exchanges one bit of an element's row with that bit of its column.
#define ROUND(v, bit)                                                                        \
  _Pragma("clang loop unroll(full)") for (int i = 0; i < SIDE; i++) if (!(i & (bit))) {      \
    __typeof__(*(v)) a = (v)[i], b = (v)[i + (bit)];                                         \
    (v)[i] = __builtin_shufflevector(a, b, PICKS(bit, 0));                                   \
    (v)[i + (bit)] = __builtin_shufflevector(a, b, PICKS(bit, bit));                         \
  }
#define PICK(k, bit, half) ((k) & (bit) ? SIDE + (k) - (bit) + (half) : (k) + (half))
#define PICKS(b, h) PICK(0, b, h), PICK(1, b, h), PICK(2, b, h), PICK(3, b, h), PICK(4, b, h), PICK(5, b, h), PICK(6, b, h), PICK(7, b, h)

#define BLOCK(name, type)                                                                    \
  INLINE void name(char *const *to, char *const *from) {                                     \
    type __attribute__((vector_size(SIDE * sizeof(type)))) v[SIDE];                          \
    for (int i = 0; i < SIDE; i++) memcpy(&v[i], from[i], sizeof *v);                        \
    ROUND(v, 1) ROUND(v, 2) ROUND(v, 4)                                                      \
    for (int i = 0; i < SIDE; i++) memcpy(to[i], &v[i], sizeof *v);                          \
  }
BLOCK(block_32, uint32_t)
BLOCK(block_64, uint64_t)

INLINE void one_by_one(struct copy c, int64_t x, int64_t first, int64_t end, int64_t size, bool inwards) {
  char *element = in_row(c, x, first), *cell = in_buffer(c, x, first, size);
#pragma clang loop vectorize(disable) unroll(disable)
  for (int64_t y = first; y < end; y++, element += c.stride, cell += c.pitch * size)
    memcpy(inwards ? cell : element, inwards ? element : cell, (size_t)size);
}

// The last block overlaps the one before.
INLINE void in_blocks(struct copy c, int64_t x, int64_t first, int64_t end, int64_t size, bool inwards) {
  bool backwards = c.stride < 0;
  int64_t down = (backwards ? -c.pitch : c.pitch) * size;
  char *starts[SIDE], *top = in_buffer(c, x, backwards ? first + SIDE - 1 : first, size);
  for (int i = 0; i < SIDE; i++) starts[i] = in_row(c, x + i, backwards ? first + SIDE - 1 : first);
  for (int64_t left = end - first - SIDE, along = 0;;) {
    char *pieces[SIDE], *lines[SIDE], *line = top;
    for (int i = 0; i < SIDE; i++, line += down) {
      __asm__("" : "+r"(line)); // or else LLVM keeps eight offsets, and runs out of registers
      pieces[i] = starts[i] + along, lines[i] = line;
    }
    if (size == sizeof(uint64_t))
      block_64(inwards ? lines : pieces, inwards ? pieces : lines);
    else
      block_32(inwards ? lines : pieces, inwards ? pieces : lines);
    if (!left) return;
    int64_t steps = least(left, SIDE);
    left -= steps, along += steps * c.stride, top += steps * c.pitch * size;
  }
}

INLINE void copy_rows(struct copy c, int64_t size, bool inwards) {
  for (int64_t x = 0; x < c.count; x += SIDE) {
    int64_t together = least(SIDE, c.count - x), first = c.first, end = c.end;
    for (int64_t i = x; i < x + together; i++) first = most(first, c.rows[i].first), end = least(end, c.rows[i].end);
    if (together == SIDE && first <= end - SIDE)
      in_blocks(c, x, first, end, size, inwards);
    else
      first = end = c.end;
    if (first == c.first && end == c.end && first < end) continue;
    for (int64_t i = x; i < x + together; i++) {
      int64_t own_first = most(c.first, c.rows[i].first), own_end = least(c.end, c.rows[i].end);
      if (own_first >= own_end) continue;
      one_by_one(c, i, own_first, least(first, own_end), size, inwards);
      one_by_one(c, i, end, own_end, size, inwards);
    }
  }
}

#define VARIANT(name, target)                                                                \
  target static void name(const struct copy *c, bool inwards) {                              \
    if (c->stride == sizeof(uint64_t) || -c->stride == sizeof(uint64_t))                     \
      inwards ? copy_rows(*c, sizeof(uint64_t), true) : copy_rows(*c, sizeof(uint64_t), false); \
    else                                                                                     \
      inwards ? copy_rows(*c, sizeof(uint32_t), true) : copy_rows(*c, sizeof(uint32_t), false); \
  }

VARIANT(copy_plain, )
#if defined(__x86_64__)
VARIANT(copy_avx2, __attribute__((target("avx2"))))
VARIANT(copy_avx512, __attribute__((target("avx512f,avx512vl"), min_vector_width(512))))
#endif

static void copy(struct copy c, bool inwards) {
#if defined(__x86_64__)
  switch (weft_rt_vector_bytes()) {
  case 64: copy_avx512(&c, inwards); return;
  case 32: copy_avx2(&c, inwards); return;
  }
#endif
  copy_plain(&c, inwards);
}

void weft_rt_rows_to_columns(void *buffer, int64_t pitch, const struct weft_row *rows, int64_t count, int64_t stride, int64_t first,
                             int64_t end) {
  copy((struct copy){buffer, pitch, rows, count, stride, first, end}, true);
}

void weft_rt_columns_to_rows(void *buffer, int64_t pitch, const struct weft_row *rows, int64_t count, int64_t stride, int64_t first,
                             int64_t end) {
  copy((struct copy){buffer, pitch, rows, count, stride, first, end}, false);
}
