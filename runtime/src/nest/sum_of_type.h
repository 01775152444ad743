// The code of sum.c for one type, REAL, which has so many DIGITS and is as large as BITS. It undefines those macros.

INLINE BITS NAME(bits_of)(REAL x) {
  BITS bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

INLINE REAL NAME(from_bits)(BITS bits) {
  REAL x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

INLINE REAL NAME(step)(REAL total, const REAL *x, const REAL *y, int64_t i, bool fused) { return fused ? FMA(x[i], y[i], total) : total + x[i]; }

// Adds a block of terms, unless it fails.
INLINE enum outcome NAME(add_block)(REAL *total, const REAL *x, const REAL *y, int count, bool fused) {
  const BITS unit = (BITS)1 << (DIGITS - 1), sign = (BITS)1 << (8 * sizeof(BITS) - 1);
  BITS start = NAME(bits_of)(*total), power = start & ~sign & -unit;
  // Near the ends of the range, the arithmetic below could underflow or overflow.
  if (power < 2 * DIGITS * unit || power > sign - 4 * unit) return FAILS_BY_FAR;

  // A tie rounds both of two neighbours to even numbers. Any other term leaves one even and one odd.
  REAL even = NAME(from_bits)(start & ~(BITS)1), odd = NAME(from_bits)(start | 1), sum = 0, size = 0;
  BITS differ = 1;
#pragma clang loop vectorize(enable) interleave_count(2)
  for (int i = 0; i < count; i++) {
    REAL from_even = NAME(step)(even, x, y, i, fused), from_odd = NAME(step)(odd, x, y, i, fused), move = from_even - even;
    differ &= NAME(bits_of)(from_even) ^ NAME(bits_of)(from_odd);
    REAL length = NAME(from_bits)(NAME(bits_of)(move) & ~sign);
    {
#pragma clang fp reassociate(on)
      sum += move, size += length;
    }
  }
  // With moves of less than that power in all, each of their sums is exact. A NaN fails here too.
  if (size > (REAL)LONG_BLOCK / SHORT_BLOCK * NAME(from_bits)(power)) return FAILS_BY_FAR;
  if (!differ || !(size < NAME(from_bits)(power))) return FAILS;

  // The total stays between these two, which must keep some units away from the powers of two.
  enum { MARGIN = 4 };
  BITS highest = NAME(bits_of)(*total + (sum + size) / 2) & ~sign, lowest = NAME(bits_of)(*total + (sum - size) / 2) & ~sign;
  if (highest - power - MARGIN >= unit - 2 * MARGIN || lowest - power - MARGIN >= unit - 2 * MARGIN) return FAILS;
  *total += sum;
  return ADDED;
}

INLINE REAL NAME(add_in_order)(REAL total, const REAL *x, const REAL *y, int64_t first, int64_t end, bool fused) {
  for (int64_t i = first; i < end; i++) total = NAME(step)(total, x, y, i, fused);
  return total;
}

#include "sum_in_segments.h"

INLINE REAL NAME(add_all)(REAL total, REAL *x, REAL *y, int64_t count, int64_t *debt, bool fused, bool segments) {
  int64_t slow = 0;
  for (int64_t first = 0; first < count; first += LONG_BLOCK) {
    int64_t end = count - first < LONG_BLOCK ? count : first + LONG_BLOCK;
    enum outcome outcome = NAME(add_block)(&total, x + first, fused ? y + first : y, (int)(end - first), fused);
    if (outcome == ADDED) continue;
    if (outcome == FAILS_BY_FAR && segments && count - first >= GROUPS * SQUARE) {
      int64_t squares = (count - first) / SQUARE, rest = first + squares * SQUARE;
      if (!NAME(add_segments)(&total, x + first, y + first, squares)) slow += rest - first;
      total = NAME(add_in_order)(total, x, y, rest, count, fused);
      break;
    }
    int64_t i = first;
    for (; i + SHORT_BLOCK <= end; i += SHORT_BLOCK) {
      if (NAME(add_block)(&total, x + i, fused ? y + i : y, SHORT_BLOCK, fused) == ADDED) continue;
      total = NAME(add_in_order)(total, x, y, i, i + SHORT_BLOCK, fused);
      slow += SHORT_BLOCK;
    }
    total = NAME(add_in_order)(total, x, y, i, end, fused);
    slow += end - i;
  }
  int64_t owed = *debt + SLOW_TERM * slow - (count - slow);
  *debt = owed > 0 ? owed : 0;
  return total;
}

#define VARIANT(name, target, fused, segments)                                                \
  target static REAL NAME(name)(REAL total, REAL *x, REAL *y, int64_t count, int64_t *debt) { \
    return NAME(add_all)(total, x, y, count, debt, fused, segments);                          \
  }

VARIANT(plain, , false, false)
VARIANT(fused, FOR_FMA, true, false)
#if defined(__x86_64__)
VARIANT(plain_avx2, __attribute__((target("avx2"))), false, false)
VARIANT(plain_avx512, FOR_AVX512, false, false)
VARIANT(fused_avx2, FOR_AVX2, true, true)
VARIANT(fused_avx512, FOR_AVX512, true, true)
#endif

REAL NAME(weft_rt_sum)(REAL total, REAL *x, REAL *y, int64_t count, int64_t *debt) {
#if defined(__x86_64__)
  switch (weft_rt_vector_bytes()) {
  case 64: return (y ? NAME(fused_avx512) : NAME(plain_avx512))(total, x, y, count, debt);
  case 32: return (y ? NAME(fused_avx2) : NAME(plain_avx2))(total, x, y, count, debt);
  }
#endif
  return (y ? NAME(fused) : NAME(plain))(total, x, y, count, debt);
}

#undef VARIANT
#undef REAL
#undef BITS
#undef DIGITS
#undef FMA
#undef NAME
