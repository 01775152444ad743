// A sum of fused products that wanders over many powers of two is cut into segments. Each lane adds up one of them in order, from a
// guess of the sum at its start. If each then ends on the very bits that the next began with, all are right by induction. If not, each
// start moves by the gaps before it, and all run again. To move a start by a multiple of the segment's greatest unit in the last place
// moves its end by just that, so the low bits settle within some five passes. Those of a plain sum seldom do, as it has many ties.
//
// This is a part of sum_of_type.h.

typedef REAL NAME(lanes) __attribute__((vector_size(SIDE * sizeof(REAL)), aligned(sizeof(REAL)), may_alias));
#define LANES NAME(lanes)
#define LANES_AT(address) (*(LANES *)(address))

// Transposes a square in place, whose rows lie so many elements apart.
INLINE void NAME(transpose)(REAL *square, int64_t stride) {
  LANES rows[SIDE], pairs[SIDE], fours[SIDE];
#pragma unroll
  for (int row = 0; row < SIDE; row++) rows[row] = LANES_AT(square + row * stride);
#pragma unroll
  for (int n = 0; n < SIDE / 2; n++) {
    pairs[n] = __builtin_shufflevector(rows[2 * n], rows[2 * n + 1], 0, 8, 2, 10, 4, 12, 6, 14);
    pairs[n + SIDE / 2] = __builtin_shufflevector(rows[2 * n], rows[2 * n + 1], 1, 9, 3, 11, 5, 13, 7, 15);
  }
#pragma unroll
  for (int n = 0; n < SIDE / 2; n++) {
    fours[n] = __builtin_shufflevector(pairs[2 * n], pairs[2 * n + 1], 0, 1, 4, 5, 8, 9, 12, 13);
    fours[n + SIDE / 2] = __builtin_shufflevector(pairs[2 * n], pairs[2 * n + 1], 2, 3, 6, 7, 10, 11, 14, 15);
  }
#pragma unroll
  for (int n = 0; n < SIDE / 2; n++) {
    LANES_AT(square + n * stride) = __builtin_shufflevector(fours[2 * n], fours[2 * n + 1], 0, 1, 4, 5, 8, 9, 12, 13);
    LANES_AT(square + (n + SIDE / 2) * stride) = __builtin_shufflevector(fours[2 * n], fours[2 * n + 1], 2, 3, 6, 7, 10, 11, 14, 15);
  }
}

// Adds a square of terms to each of the first groups.
INLINE void NAME(add_squares)(LANES *totals, REAL **terms, ptrdiff_t to_factor, const int64_t *strides, int64_t groups) {
#pragma clang fp contract(on)
#pragma unroll 2
  for (int row = 0; row < SIDE; row++)
#pragma unroll
    for (int group = 0; group < GROUPS; group++) {
      if (group >= groups) continue;
      totals[group] = LANES_AT(terms[group]) * LANES_AT(terms[group] + to_factor) + totals[group];
      terms[group] += strides[group];
      __asm__("" : "+r"(terms[group])); // LLVM would compute the addresses in a vector, and take long to get them out
    }
}

// Returns the first segment that did not begin where the one before it ended, or SEGMENTS.
INLINE int NAME(first_gap)(const REAL *starts, const REAL *ends, int settled) {
  while (settled < SEGMENTS && NAME(bits_of)(starts[settled]) == NAME(bits_of)(ends[settled - 1])) settled++;
  return settled;
}

// Adds the terms of at least GROUPS squares, and reports whether the lanes could.
INLINE bool NAME(add_segments)(REAL *total, REAL *x, REAL *y, int64_t squares) {
  int64_t first[GROUPS], length[GROUPS], shortest = squares / GROUPS * SIDE;
  for (int64_t group = 0, at = 0; group < GROUPS; at += SIDE * length[group++]) {
    first[group] = at, length[group] = shortest + (group < squares % GROUPS ? SIDE : 0);
    for (int64_t i = 0; i < length[group]; i += SIDE) {
      NAME(transpose)(x + at + i, length[group]);
      NAME(transpose)(y + at + i, length[group]);
    }
  }
  _Alignas(64) REAL starts[SEGMENTS] = {*total}, ends[SEGMENTS];
  int settled = 1;
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    LANES totals[GROUPS];
    memcpy(totals, starts, sizeof totals);
    for (int64_t i = 0; i < length[0]; i += SIDE) {
      REAL *terms[GROUPS];
#pragma unroll
      for (int group = 0; group < GROUPS; group++) terms[group] = x + first[group] + i;
      if (i < shortest)
        NAME(add_squares)(totals, terms, y - x, length, GROUPS);
      else
        NAME(add_squares)(totals, terms, y - x, length, squares % GROUPS);
    }
    memcpy(ends, totals, sizeof ends);
    if ((settled = NAME(first_gap)(starts, ends, settled)) == SEGMENTS) {
      *total = ends[SEGMENTS - 1];
      return true;
    }
    REAL moved = -(REAL)0;
    for (int segment = settled; segment < SEGMENTS; segment++) {
      REAL start = ends[segment - 1] + moved;
      moved = start - starts[segment], starts[segment] = start;
    }
  }
  *total = ends[settled - 1];
  for (int segment = settled; segment < SEGMENTS; segment++)
    for (int64_t i = 0, group = segment / SIDE; i < length[group]; i++)
      *total = NAME(step)(*total, x, y, first[group] + i % SIDE * length[group] + i / SIDE * SIDE + segment % SIDE, true);
  return false;
}

#undef LANES
#undef LANES_AT
