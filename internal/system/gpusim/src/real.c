// Floating-point instructions and conversions, in the rounding mode that the interpreter has set.
//
// Single precision is computed in double and rounded again. For + - * / and square roots that gives
// the correctly rounded result, because 53 >= 2 * 24 + 2. It does not for fma.
#include <float.h>
#include <math.h>

#include "program.h"

enum { CANONICAL_NAN32 = 0x7fffffff };

union real32 {
  uint32_t bits;
  float number;
};

union real64 {
  uint64_t bits;
  double number;
};

static float flush(const struct instruction *in, float x) {
  return in->qualifiers & Q_FTZ && fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

static double decode(const struct instruction *in, struct type type, uint64_t bits) {
  return type.bits == 64 ? (union real64){bits}.number : flush(in, (union real32){(uint32_t)bits}.number);
}

static double real(const struct instruction *in, uint64_t bits) { return decode(in, in->type, bits); }

static uint64_t encode(const struct instruction *in, double x) {
  if (in->qualifiers & Q_SAT) x = x > 1 ? 1 : x > 0 ? x : 0;
  if (in->type.bits == 64) return (union real64){.number = x}.bits;
  return isnan(x) ? CANONICAL_NAN32 : (union real32){.number = flush(in, (float)x)}.bits;
}

static uint64_t sign_bit(const struct instruction *in) { return UINT64_C(1) << (in->type.bits - 1); }

// Flushes without touching a NaN.
static uint64_t flushed(const struct instruction *in, uint64_t a) {
  return in->qualifiers & Q_FTZ && real(in, a) == 0 ? a & sign_bit(in) : a;
}

OPERATION(add) { return encode(in, real(in, a) + real(in, b)); }
OPERATION(subtract) { return encode(in, real(in, a) - real(in, b)); }
OPERATION(multiply) { return encode(in, real(in, a) * real(in, b)); }
OPERATION(divide) { return encode(in, real(in, a) / real(in, b)); }
OPERATION(reciprocal) { return encode(in, 1 / real(in, a)); }
OPERATION(root) { return encode(in, sqrt(real(in, a))); }
OPERATION(reciprocal_root) { return encode(in, 1 / sqrt(real(in, a))); }
OPERATION(sine) { return encode(in, sin(real(in, a))); }
OPERATION(cosine) { return encode(in, cos(real(in, a))); }
OPERATION(power_of_two) { return encode(in, exp2(real(in, a))); }
OPERATION(logarithm) { return encode(in, log2(real(in, a))); }
OPERATION(negate) { return flushed(in, a) ^ sign_bit(in); }
OPERATION(absolute) { return flushed(in, a) & ~sign_bit(in); }
OPERATION(copy_sign) { return (a & sign_bit(in)) | (b & ~sign_bit(in)); }

OPERATION(fused) {
  double x = real(in, a), y = real(in, b), z = real(in, c);
  return encode(in, in->type.bits == 64 ? fma(x, y, z) : fmaf((float)x, (float)y, (float)z));
}

static unsigned relation(double x, double y) { return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED; }

OPERATION(compare) { return (in->mode & relation(real(in, a), real(in, b))) != 0; }

// min and max prefer a number to a NaN, and put -0 below +0.
OPERATION(extreme) {
  double x = real(in, a), y = real(in, b);
  unsigned order = x == y ? (signbit(x) ? LESS : GREATER) : relation(x, y);
  return encode(in, order == in->mode || isnan(y) ? x : y);
}

enum { FINITE = 1, INFINITE = 2, NOT_A_NUMBER = 4 };

OPERATION(classify) {
  double x = real(in, a);
  return (in->mode & (isnan(x) ? NOT_A_NUMBER : isinf(x) ? INFINITE : FINITE)) != 0;
}

// A GPU's atomic unit flushes single-precision subnormals in global memory, but not in shared memory.
OPERATION(atomic_add) {
  struct instruction sum = *in;
  if (in->type.bits == 32 && in->space != SHARED) sum.qualifiers |= Q_FTZ;
  return add(&sum, a, b, 0, 0);
}

static __int128 integer(struct type type, uint64_t a) {
  return type.kind == 's' ? (__int128)sign_extend(a, type.bits) : (__int128)(a & low_bits(type.bits));
}

static uint64_t saturate(struct type type, __int128 n) {
  __int128 high = low_bits(type.bits - (type.kind == 's')), low = type.kind == 's' ? -high - 1 : 0;
  return (uint64_t)(n < low ? low : n > high ? high : n);
}

static uint64_t from_integer(const struct instruction *in, __int128 n) {
  if (in->type.kind != 'f')
    return in->qualifiers & Q_SAT ? saturate(in->type, n) : (uint64_t)integer(in->type, (uint64_t)n);
  // A long double holds every 64-bit integer, so this rounds once.
  long double exact = n < 0 ? (long double)(int64_t)n : (long double)(uint64_t)n;
  return encode(in, in->type.bits == 64 ? (double)exact : (float)exact);
}

static uint64_t from_real(const struct instruction *in, double x) {
  if (in->qualifiers & Q_INTEGRAL) x = nearbyint(x);
  if (in->type.kind == 'f') return encode(in, x);
  if (isnan(x)) return in->from.bits == 64 || in->type.bits == 64 ? (uint64_t)integer(in->type, sign_bit(in)) : 0;
  return saturate(in->type, (__int128)fmax(-0x1p64, fmin(x, 0x1p64)));
}

OPERATION(convert) {
  return in->from.kind == 'f' ? from_real(in, decode(in, in->from, a)) : from_integer(in, integer(in->from, a));
}

#define BY(function, suffixes) .compute = function, .qualifiers = Q_FTZ | suffixes
#define COMPARISON(name, relation) {"setp." name, "f", "p=tt", BY(compare, 0), .mode = relation}

const struct opcode real_opcodes[] = {
    {"cvt", "usf", "T=F", BY(convert, Q_ROUND | Q_INTEGRAL | Q_SAT), .spread = CONVERSION},
    {"add", "f", "t=tt", BY(add, Q_ROUND | Q_SAT)},
    {"sub", "f", "t=tt", BY(subtract, Q_ROUND | Q_SAT)},
    {"mul", "f", "t=tt", BY(multiply, Q_ROUND | Q_SAT)},
    {"fma", "f", "t=ttt", BY(fused, Q_ROUND | Q_SAT)},
    {"mad", "f", "t=ttt", BY(fused, Q_ROUND | Q_SAT)},
    {"div", "f", "t=tt", BY(divide, Q_ROUND | Q_APPROX)},
    {"rcp", "f", "t=t", BY(reciprocal, Q_ROUND | Q_APPROX)},
    {"sqrt", "f", "t=t", BY(root, Q_ROUND | Q_APPROX)},
    {"rsqrt", "f", "t=t", BY(reciprocal_root, Q_APPROX)},
    {"sin", "f", "t=t", BY(sine, Q_APPROX)},
    {"cos", "f", "t=t", BY(cosine, Q_APPROX)},
    {"ex2", "f", "t=t", BY(power_of_two, Q_APPROX)},
    {"lg2", "f", "t=t", BY(logarithm, Q_APPROX)},
    {"neg", "f", "t=t", BY(negate, 0)},
    {"abs", "f", "t=t", BY(absolute, 0)},
    {"min", "f", "t=tt", BY(extreme, 0), .mode = LESS},
    {"max", "f", "t=tt", BY(extreme, 0), .mode = GREATER},
    {"copysign", "f", "t=tt", .compute = copy_sign},
    {"testp.finite", "f", "p=t", .compute = classify, .mode = FINITE},
    {"testp.infinite", "f", "p=t", .compute = classify, .mode = INFINITE},
    {"testp.number", "f", "p=t", .compute = classify, .mode = FINITE | INFINITE},
    {"testp.notanumber", "f", "p=t", .compute = classify, .mode = NOT_A_NUMBER},
    COMPARISON("eq", EQUAL),
    COMPARISON("ne", LESS | GREATER),
    COMPARISON("lt", LESS),
    COMPARISON("le", LESS | EQUAL),
    COMPARISON("gt", GREATER),
    COMPARISON("ge", GREATER | EQUAL),
    COMPARISON("num", LESS | EQUAL | GREATER),
    COMPARISON("equ", UNORDERED | EQUAL),
    COMPARISON("neu", UNORDERED | LESS | GREATER),
    COMPARISON("ltu", UNORDERED | LESS),
    COMPARISON("leu", UNORDERED | LESS | EQUAL),
    COMPARISON("gtu", UNORDERED | GREATER),
    COMPARISON("geu", UNORDERED | GREATER | EQUAL),
    COMPARISON("nan", UNORDERED),
    REDUCTION("add", "f", atomic_add),
    {.name = NULL},
};
