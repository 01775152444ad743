// Compiled both for the host and for the device, where evaluate must give the same bits.
typedef unsigned long long u64;
typedef long long i64;
typedef unsigned __int128 u128;

#define NOINLINE __attribute__((noinline))

static u64 mix(u64 h, u64 x) {
  h = (h ^ x) * 0x9e3779b97f4a7c15u;
  return h ^ h >> 29;
}

// LLVM 16 miscompiles a 64-bit rotation whose amount it can see being masked: it drops the mask.
static unsigned opaque(volatile unsigned n) { return n; }

// Which NaN an operation gives is not specified.
static u64 of_double(double x) { return x != x ? 1 : (union { double x; u64 bits; }){x}.bits; }
static u64 of_float(float x) { return x != x ? 1 : (union { float x; unsigned bits; }){x}.bits; }
static double to_double(u64 bits) { return (union { u64 bits; double x; }){bits}.x; }
static float to_float(u64 bits) { return (union { unsigned bits; float x; }){bits >> 32}.x; }

#define INTEGERS(name, T, U)                                                              \
  static u64 name(u64 a, u64 b) {                                                         \
    T x = a, y = b, sum;                                                                  \
    unsigned bits = 8 * sizeof x, n = opaque(b % bits);                                   \
    u64 h = mix((T)(a + b), (T)(a * b));                                                  \
    if (y && y != (T)-1) h = mix(mix(h, x / y), x % y);                                   \
    h = mix(mix(h, x / 7), mix(x % 10, x / 16));                                          \
    h = mix(mix(h, x >> n), (U)((U)x << n % 16));                                         \
    h = mix(h, (U)((u64)(U)x << n | (U)x >> (-n & (bits - 1))));                          \
    h = mix(mix(h, x < y ? x : y), (x >= y) + 2 * (x == y) + 4 * (x > 5));                \
    h = mix(mix(h, (T)(~x & y)), x < 0 ? (U)(0 - (u64)x) : (U)x);                         \
    h = mix(h, __builtin_add_overflow(x, y, &sum) + 2 * __builtin_mul_overflow(x, y, &sum)); \
    return mix(mix(h, of_float(x)), of_double(x));                                        \
  }

INTEGERS(signed8, signed char, unsigned char)
INTEGERS(unsigned8, unsigned char, unsigned char)
INTEGERS(signed16, short, unsigned short)
INTEGERS(unsigned16, unsigned short, unsigned short)
INTEGERS(signed32, int, unsigned)
INTEGERS(unsigned32, unsigned, unsigned)
INTEGERS(signed64, i64, u64)
INTEGERS(unsigned64, u64, u64)

static u64 wide(u64 a, u64 b) {
  u128 x = (u128)a * b + ((u128)b << 64 | a), y = x - (u128)((__int128)(i64)a * (i64)b);
  y ^= x >> b % 128;
  return mix(mix(y, y >> 64), x < y);
}

static u64 bits(u64 a, u64 b) {
  u64 h = mix(__builtin_popcountll(a), __builtin_clzll(a | 1) + 64 * __builtin_ctz(b | 1u << 31));
  h = mix(mix(h, __builtin_bswap64(a)), __builtin_bswap32(b) + (u64)__builtin_bswap16(a));
  return mix(mix(h, __builtin_bitreverse32(a)), (int)((unsigned)b << 9) >> 20);
}

#define REALS(name, T, f)                                                                          \
  static u64 name(u64 a, u64 b) {                                                                  \
    T x = to_##T(a), y = to_##T(b), z = to_##T(a ^ b << 9 >> 12);                                  \
    u64 h = mix(mix(of_##T(x + y), of_##T(x - z)), mix(of_##T(x * y), of_##T(x / y)));             \
    h = mix(mix(h, of_##T(1 / y)), mix(of_##T(__builtin_sqrt##f(x)), of_##T(__builtin_fma##f(x, y, -z)))); \
    h = mix(mix(h, of_##T(__builtin_floor##f(x))), of_##T(__builtin_ceil##f(y)));                  \
    h = mix(mix(h, of_##T(__builtin_trunc##f(x))), of_##T(__builtin_rint##f(y)));                  \
    h = mix(mix(h, of_##T(__builtin_fabs##f(x))), of_##T(__builtin_copysign##f(x, y)));            \
    if (x == x && y == y && x != y) h = mix(h, of_##T(__builtin_fmin##f(x, y) - __builtin_fmax##f(x, z * 0 + 1))); \
    h = mix(h, (x < y) + 2 * !(x >= y) + 4 * (x != y) + 8 * __builtin_isunordered(x, y) + 16 * !!__builtin_isinf(x)); \
    if (x > -2e9 && x < 2e9) h = mix(h, (int)x);                                                   \
    if (y > -1 && y < 1.8e19) h = mix(h, (u64)y);                                                  \
    if (x > -9e18 && x < 9e18) h = mix(h, (i64)x);                                                 \
    return mix(mix(h, of_float(x)), of_double(y));                                                 \
  }

REALS(floats, float, f)
REALS(doubles, double, )

struct padded {
  char tag;
  double weight;
  short small[3];
  int low : 5;
  unsigned high : 9;
};

NOINLINE static struct padded make(u64 a) {
  struct padded p;
  p.tag = a & 127, p.weight = (int)a, p.low = a >> 8, p.high = a >> 16;
  for (int i = 0; i < 3; i++) p.small[i] = a >> 7 * i;
  return p;
}

NOINLINE u64 digest(struct padded p, unsigned char i) {
  p.small[i % 3] ^= p.low;
  return mix(mix(p.tag, of_double(p.weight)), mix(p.small[0] + p.small[1] + p.small[2], p.high));
}

static u64 structs(u64 a, u64 b) {
  struct padded both[2] = {make(a), make(b)}, copy = both[a & 1];
  both[b & 1] = copy;
  return mix(digest(both[0], b), digest(both[1], a));
}

NOINLINE static void sort(short *v, int n) {
  if (n < 2) return;
  short merged[16];
  int half = n / 2;
  sort(v, half);
  sort(v + half, n - half);
  for (int i = 0, j = half, k = 0; k < n; k++) merged[k] = j == n || (i < half && v[i] < v[j]) ? v[i++] : v[j++];
  for (int k = 0; k < n; k++) v[k] = merged[k];
}

static u64 recursion(u64 a, u64 b) {
  short v[16];
  int n = b % 16;
  for (int i = 0; i < n; i++) v[i] = a = mix(a, i);
  sort(v, n);
  for (int i = 0; i < n; i++) b = mix(b, v[i]);
  return b;
}

static u64 branches(u64 a, u64 b) {
  for (int i = 0; i < 8; i++, b >>= 3) switch (b & 7) {
    case 0: a += 3; break;
    case 1: a *= a; // and on
    case 2: a ^= b; break;
    case 3: continue;
    case 4: a = bits(a, b); break;
    case 5: a >>= 1; break;
    case 6: return a;
    }
  return ~a;
}

static u64 vectors(u64 a, u64 b) {
  typedef unsigned char bytes __attribute__((vector_size(8)));
  typedef unsigned short halves __attribute__((vector_size(8)));
  typedef float four __attribute__((vector_size(16)));
  bytes x = (bytes)a + (bytes)b;
  halves y = (halves)__builtin_shufflevector(x, (bytes)b, 7, 9, 0, 3, 12, 1, 1, 4) * (halves)a;
  volatile four z = __builtin_convertvector(y, four) / 3;
  four w = z;
  return mix((u64)y, of_float(w[0] - w[1] + w[2] * w[3]));
}

struct node {
  const char *name;
  const struct node *next;
  float scale;
} last = {"weft", 0, -1.5f}, first = {"warp and", &last, 0.1f};
int zeros[5], table[2][3] = {{1, -2, 3}, {4}}, *inside = &table[0][2];

static u64 variables(u64 a, u64 b) {
  for (const struct node *n = &first; n; n = n->next)
    for (const char *c = n->name; *c; c++) a = mix(a, of_float(*c * n->scale));
  return mix(a, zeros[b % 5] + table[b & 1][b % 3] + *inside);
}

static u64 counters[4096][2];

static u64 atomics(u64 a, u64 b, unsigned index) {
  u64 *p = counters[index], expected = a & 1 ? a : b;
  unsigned char *byte = (unsigned char *)(p + 1) + b % 8;
  __sync_lock_test_and_set(p, a);
  u64 h = __sync_bool_compare_and_swap(p, expected, ~b);
  h = mix(h, __sync_fetch_and_sub(p, b));
  h = mix(h, __sync_fetch_and_max((int *)p, (int)a));
  h = mix(h, __sync_fetch_and_xor(p, b));
  __sync_fetch_and_add(byte, a);
  return mix(mix(h, p[0]), p[1]);
}

u64 (*functions[])(u64, u64) = {signed8,  unsigned8, signed16, unsigned16, signed32,  unsigned32, signed64, unsigned64, wide,
                                bits,     floats,    doubles,  structs,    recursion, branches,   vectors,  variables};

// Edge cases of both kinds of number, reals of modest size, and noise.
static u64 input(u64 seed) {
  static const u64 edges[] = {0, 1, -1, 0x80, 0x7fff, 0x80000000, 0xffffffff, 1ull << 63, -1ull >> 1, 0x7ffull << 52,
                              0x7f8ull << 52, 1ull << 32, 0x4004ull << 48, 0xc02ull << 52};
  u64 r = mix(mix(seed, 1), 2);
  switch (r >> 20 & 3) {
  case 0: return edges[(r >> 24) % (sizeof edges / sizeof *edges)];
  case 1: return (r & 0x83ffffffffffffff) | 1ull << 62;
  case 2: return (i64)r >> r % 64;
  default: return r;
  }
}

u64 evaluate(unsigned index) {
  unsigned count = sizeof functions / sizeof *functions, which = index % (count + 1);
  u64 a = input(2 * index), b = input(2 * index + 1);
  return which == count ? atomics(a, b, index) : functions[which](a, b);
}

#ifndef __NVPTX__
#include <stdio.h>

int main(void) {
  for (unsigned i = 0; i < sizeof counters / sizeof *counters; i++) printf("%llx\n", evaluate(i));
}
#endif
