// Code that gives the same bits on both sides, with no help from libclc or libdevice.
#include <math.h>
#include <stdlib.h>

#include "harness.h"

#define UNARY(name) REAL(name, F(name, x))
#define BINARY(name) REAL(name, F(name, x, y))

REAL(contracted, x * y + z)
REAL(separate, (y = x * y, y + z))
REAL(divide, x / y)
REAL(reciprocal_root, 1 / F(sqrt, x))
REAL(lesser, x < y ? x : y)
REAL(negated_product, -(x * y) - z)
REAL(narrow, (float)x)
REAL(from_integer, (__typeof__(x))c)
UNARY(sqrt) UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint) UNARY(logb)
BINARY(fmod) BINARY(remainder) BINARY(copysign)
REAL(fma, F(fma, x, y, z))
REAL(fmin, F(fmin, x, 1)) // C leaves the choice between two zeros open
REAL(fmax, F(fmax, -1, y))
#ifdef __NO_MATH_ERRNO__ // the device does not report ERANGE
BINARY(fdim) BINARY(nextafter)
REAL(ldexp, F(ldexp, x, n))
REAL(scalbn, F(scalbn, x, n / 8))
REAL(scalbln, F(scalbln, x, (long)n * n * n * n * n))
#endif
REAL(frexp, F(frexp, x, &n))
WHOLE(exponent, F(frexp, x, &n), isfinite(x) ? n : 0)
REAL(modf, z = F(modf, x, (void *)&y), n & 1 ? y : z)
REAL(powi, F(__builtin_powi, x, n / 64))
WHOLE(lround, fabs(x) < 1e18 ? F(lround, x) + 3 * F(llround, x) : 0)
WHOLE(lrint, fabs(x) < 1e18 ? F(lrint, x) + 3 * F(llrint, x) : 0)
WHOLE(classify, fpclassify(x) + 8 * isnormal(y))

CASE(rotate_left, 'i') { return __builtin_rotateleft64(a, b); }
CASE(rotate_right, 'i') { return __builtin_rotateright64(a, b); }
CASE(rotate_by_shifts, 'i') { return a << (b & 63) | a >> (-b & 63); }
CASE(funnel, 'i') { return (u64)(((unsigned __int128)a << 64 | b) >> (c & 63)); }
CASE(rotate_narrow, 'i') { return __builtin_rotateleft32(a, b) + __builtin_rotateright16(a, b) + __builtin_rotateleft8(a, c); }
CASE(count_bits, 'i') { return __builtin_popcountl(a) + 64 * __builtin_clzl(b | 1) + 4096 * __builtin_ctzl(c | 1ul << 63); }
CASE(reverse, 'i') { return __builtin_bswap64(a) ^ __builtin_bitreverse64(b) ^ __builtin_bswap16(c); }
CASE(wide_product, 'i') { return (u64)((__int128)(long)a * (long)b >> 64) ^ (u64)((unsigned __int128)a * c >> 64); }
CASE(absolute, 'i') { return abs((int)a | 1) + labs((long)b | 1); }

CASE(overflow, 'i') {
  long product;
  int sum;
  return __builtin_mul_overflow((long)a >> (c & 63), (long)b >> 32, &product) + 2 * __builtin_add_overflow((int)a, (int)b, &sum) +
         4 * (u64)product;
}

typedef float floats __attribute__((vector_size(16)));
typedef signed char bytes __attribute__((vector_size(8)));

CASE(vectors, 'f') {
  floats v = {to_float(a), to_float(b), to_float(c), 3}, w = __builtin_shufflevector(v, v, 1, 2, 3, 0);
  return of_float((__builtin_elementwise_roundeven(v) * w + v)[c & 3]);
}

CASE(byte_vectors, 'i') { return (u64)__builtin_elementwise_max((bytes)a, (bytes)b) + __builtin_reduce_xor((bytes)c); }

struct __attribute__((packed)) record {
  char tag;
  u64 wide;
  short narrow;
};

static const struct record records[] = {{1, 0x0102030405060708, -3}, {2, -5ul, 7}, {3, 11, 13}, {4, 1ul << 40, 0}};

CASE(unaligned_constant, 'i') { return records[a & 3].wide + records[b & 3].narrow + "weft's"[c % 7]; }

CASE(unaligned_stack, 'i') {
  u64 words[5] = {a, b, c, a ^ b, b ^ c};
  struct record *r = (struct record *)((char *)words + a % 16);
  r->wide += c;
  __builtin_memmove((char *)words + b % 8, (char *)words + c % 8, a % 24);
  __builtin_memset((char *)words + c % 16, (int)b, b % 9);
  return words[0] ^ words[1] * 3 ^ words[2] * 5 ^ words[3] * 7;
}

struct triple {
  u64 at[3];
};

__attribute__((noinline)) static struct triple shuffle(struct triple t, signed char by) {
  t.at[(unsigned char)by % 3] += by;
  return t;
}

CASE(by_value, 'i') {
  struct triple t = {{a, b, c}};
  return shuffle(t, (signed char)a).at[b % 3] + t.at[c % 3];
}

CASE(jump_table, 'i') {
  switch (a % 7) {
  case 0: return b / (c | 1);
  case 1: return b % (c >> 40 | 1);
  case 2: return (u64)((long)b / 7);
  case 3: return b >> (c & 63);
  case 4: return b - c;
  case 5: return b * c;
  }
  return 0;
}
