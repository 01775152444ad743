// The C library of the GPU: weft_NAME stands in for NAME, and for the intrinsic llvm.NAME.
// Functions with one right answer are written here. The others come from libclc or libdevice.

typedef unsigned long u64;

#define SIGN (1ul << 63)
#define HIDDEN_BIT (1ul << 52)
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)

static u64 bits_of(double x) { return __builtin_bit_cast(u64, x); }
static double from_bits(u64 bits) { return __builtin_bit_cast(double, bits); }
static double power_of_two(int n) { return from_bits((u64)(n + 1023) << 52); }
static int is_special(double x) { return x == 0 || !__builtin_isfinite(x); }

// split returns the 53-bit integer m for which |x| = m * 2^(exponent - 52). x is not special.
static u64 split(double x, int *exponent) {
  int subnormal = __builtin_fabs(x) < 0x1p-1022;
  u64 bits = bits_of(subnormal ? x * 0x1p54 : x) & ~SIGN;
  *exponent = (int)(bits >> 52) - 1023 - (subnormal ? 54 : 0);
  return (bits & (HIDDEN_BIT - 1)) | HIDDEN_BIT;
}

int weft_abs(int x) { return x < 0 ? (int)-(unsigned)x : x; }
long weft_labs(long x) { return x < 0 ? (long)-(u64)x : x; }
long weft_llabs(long x) { return weft_labs(x); }

// Scaling down stops 53 bits short of the subnormals, so that only the last product rounds.
double weft_ldexp(double x, int n) {
  for (int step = 0; step < 2 && n > 1023; step++) x *= 0x1p1023, n -= 1023;
  for (int step = 0; step < 2 && n < -1022; step++) x *= 0x1p-969, n += 969;
  return x * power_of_two(n > 1023 ? 1023 : n < -1022 ? -1022 : n);
}

double weft_frexp(double x, int *exponent) {
  *exponent = 0;
  if (is_special(x)) return x;
  double fraction = (double)split(x, exponent) * 0x1p-53;
  ++*exponent;
  return __builtin_copysign(fraction, x);
}

double weft_logb(double x) {
  if (is_special(x)) return x == 0 ? -__builtin_inf() : x * x;
  int exponent;
  split(x, &exponent);
  return exponent;
}

// Long division of the significands, by as many bits at a time as 64 have to spare.
double weft_fmod(double x, double y) {
  if (y == 0 || y != y || !__builtin_isfinite(x)) return __builtin_nan("");
  if (__builtin_fabs(x) < __builtin_fabs(y)) return x;
  int ex, ey;
  u64 rest = split(x, &ex), divisor = split(y, &ey);
  int left = ex - ey;
  do {
    int step = left < 11 ? left : 11;
    rest = (rest << step) % divisor;
    left -= step;
  } while (left > 0);
  return __builtin_copysign(weft_ldexp((double)rest, ey - 52), x);
}

// Reducing by 2y first keeps the parity of the quotient, which settles a tie.
double weft_remainder(double x, double y) {
  y = __builtin_fabs(y);
  double rest = __builtin_fabs(weft_fmod(x, y + y));
  int odd = rest >= y;
  if (odd) rest -= y;
  if (rest > y - rest || (odd && rest == y - rest)) rest -= y;
  return bits_of(x) & SIGN ? -rest : rest;
}

// A double holds the exact result of these for floats.
float weft_ldexpf(float x, int n) { return (float)weft_ldexp(x, n); }
float weft_frexpf(float x, int *exponent) { return (float)weft_frexp(x, exponent); }
float weft_logbf(float x) { return (float)weft_logb(x); }
float weft_fmodf(float x, float y) { return (float)weft_fmod(x, y); }
float weft_remainderf(float x, float y) { return (float)weft_remainder(x, y); }

#define EXACT(T, Bits, f)                                                                               \
  T weft_fabs##f(T x) { return __builtin_fabs##f(x); }                                                  \
  T weft_sqrt##f(T x) { return __builtin_sqrt##f(x); }                                                  \
  T weft_floor##f(T x) { return __builtin_floor##f(x); }                                                \
  T weft_ceil##f(T x) { return __builtin_ceil##f(x); }                                                  \
  T weft_trunc##f(T x) { return __builtin_trunc##f(x); }                                                \
  T weft_round##f(T x) { return __builtin_round##f(x); }                                                \
  T weft_rint##f(T x) { return __builtin_rint##f(x); }                                                  \
  T weft_nearbyint##f(T x) { return __builtin_rint##f(x); }                                             \
  T weft_roundeven##f(T x) { return __builtin_rint##f(x); }                                             \
  long weft_lrint##f(T x) { return (long)__builtin_rint##f(x); }                                        \
  long weft_llrint##f(T x) { return (long)__builtin_rint##f(x); }                                       \
  long weft_lround##f(T x) { return (long)__builtin_round##f(x); }                                      \
  long weft_llround##f(T x) { return (long)__builtin_round##f(x); }                                     \
  T weft_copysign##f(T x, T y) { return __builtin_copysign##f(x, y); }                                  \
  T weft_fmin##f(T x, T y) { return __builtin_fmin##f(x, y); }                                          \
  T weft_fmax##f(T x, T y) { return __builtin_fmax##f(x, y); }                                          \
  T weft_minimum##f(T x, T y) { return x != x || x < y || (x == y && __builtin_signbit(x)) ? x : y; }   \
  T weft_maximum##f(T x, T y) { return x != x || x > y || (x == y && !__builtin_signbit(x)) ? x : y; }  \
  T weft_fdim##f(T x, T y) { return x <= y ? 0 : x - y; }                                               \
  T weft_fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                    \
  T weft_scalbn##f(T x, int n) { return weft_ldexp##f(x, n); }                                          \
  T weft_scalbln##f(T x, long n) {                                                                      \
    return weft_ldexp##f(x, n > INT_MAX ? INT_MAX : n < INT_MIN ? INT_MIN : (int)n);                    \
  }                                                                                                     \
  T weft_modf##f(T x, T *whole) {                                                                       \
    *whole = __builtin_trunc##f(x);                                                                     \
    return __builtin_copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x);                               \
  }                                                                                                     \
  T weft_nextafter##f(T x, T y) {                                                                       \
    if (x != x || y != y) return x + y;                                                                 \
    if (x == y) return y;                                                                               \
    if (x == 0) return __builtin_copysign##f(__builtin_bit_cast(T, (Bits)1), y);                        \
    return __builtin_bit_cast(T, __builtin_bit_cast(Bits, x) + ((x < y) == (x > 0) ? 1 : -1));          \
  }                                                                                                     \
  T weft_powi##f(T x, int n) { /* the products of the host's __powidf2, in its order */                 \
    T product = 1;                                                                                      \
    for (unsigned left = n < 0 ? -(unsigned)n : (unsigned)n; left; left >>= 1, x *= x)                  \
      if (left & 1) product *= x;                                                                       \
    return n < 0 ? 1 / product : product;                                                               \
  }

EXACT(double, u64, )
EXACT(float, unsigned, f)

// Where the host's function sets errno to EDOM, weft_checked_NAME sets this flag, which the runtime
// reads and clears after the kernel. That is where it makes a NaN of arguments that are numbers.
// In PTX a volatile store is a relaxed atomic one.
__attribute__((address_space(1))) volatile int weft_domain_error;

#define CHECKED(T, f)                                                               \
  static T checked##f(T result, T x, T y) {                                         \
    if (result != result && x == x && y == y) weft_domain_error = 1;                \
    return result;                                                                  \
  }                                                                                 \
  T weft_checked_sqrt##f(T x) { return checked##f(weft_sqrt##f(x), x, x); }         \
  T weft_checked_fmod##f(T x, T y) { return checked##f(weft_fmod##f(x, y), x, y); } \
  T weft_checked_remainder##f(T x, T y) { return checked##f(weft_remainder##f(x, y), x, y); }

CHECKED(double, )
CHECKED(float, f)

// clang calls these for a product of complex numbers whose parts have both come out as NaN. As in annex G of the C
// standard, an infinite factor or term then gives an infinite result.
#define COMPLEX_PRODUCT(T, f, name) \
  static T unit##f(T x) { return __builtin_copysign##f(__builtin_isinf(x) ? 1 : 0, x); } \
  static T number##f(T x) { return x != x ? __builtin_copysign##f(0, x) : x; } \
  static void name(T a, T b, T c, T d, T *real, T *imaginary) { \
    _Pragma("STDC FP_CONTRACT OFF") \
    T ac = a * c, bd = b * d, ad = a * d, bc = b * c; \
    *real = ac - bd, *imaginary = ad + bc; \
    int left = __builtin_isinf(a) || __builtin_isinf(b), right = __builtin_isinf(c) || __builtin_isinf(d); \
    int overflow = __builtin_isinf(ac) || __builtin_isinf(bd) || __builtin_isinf(ad) || __builtin_isinf(bc); \
    if (*real == *real || *imaginary == *imaginary || !(left || right || overflow)) return; \
    a = left ? unit##f(a) : number##f(a), b = left ? unit##f(b) : number##f(b); \
    c = right ? unit##f(c) : number##f(c), d = right ? unit##f(d) : number##f(d); \
    *real = __builtin_inff() * (a * c - b * d), *imaginary = __builtin_inff() * (a * d + b * c); \
  }

COMPLEX_PRODUCT(double, , product)
COMPLEX_PRODUCT(float, f, productf)

void weft___muldc3(double a, double b, double c, double d, double *real, double *imaginary) { product(a, b, c, d, real, imaginary); }
void weft___mulsc3(float a, float b, float c, float d, float *real, float *imaginary) { productf(a, b, c, d, real, imaginary); }

#ifdef LIBDEVICE
#define IMPORTED(name, f) __nv_##name##f
#define LINKAGE
#else
#define IMPORTED(name, f) name
#define LINKAGE __attribute__((overloadable))
#endif

// Given a NaN, some functions of libclc index their tables out of bounds.
#define IMPORT_UNARY(T, f, name, prefix) \
  LINKAGE T IMPORTED(name, f)(T);        \
  T prefix##name##f(T x) { return x != x ? x : IMPORTED(name, f)(x); }
#define IMPORT_BINARY(T, f, name, prefix) \
  LINKAGE T IMPORTED(name, f)(T, T);      \
  T prefix##name##f(T x, T y) { return IMPORTED(name, f)(x, y); }
#define UNARY(name) IMPORT_UNARY(double, , name, weft_) IMPORT_UNARY(float, f, name, weft_)
#define BINARY(name) IMPORT_BINARY(double, , name, weft_) IMPORT_BINARY(float, f, name, weft_)

// The gamma functions are left to the host: the libraries' errors in them run to hundreds of ulps.
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(cbrt) BINARY(hypot) UNARY(erf)

void weft_sincos(double x, double *sine, double *cosine) { *sine = weft_sin(x), *cosine = weft_cos(x); }
void weft_sincosf(float x, float *sine, float *cosine) { *sine = weft_sinf(x), *cosine = weft_cosf(x); }

#ifdef LIBDEVICE
UNARY(exp) UNARY(exp2) UNARY(erfc) BINARY(pow)
#else
IMPORT_UNARY(double, , exp, weft_) IMPORT_UNARY(float, f, exp, clc_)
IMPORT_UNARY(double, , exp2, weft_) IMPORT_UNARY(float, f, exp2, clc_)
IMPORT_UNARY(double, , erfc, weft_)
IMPORT_BINARY(double, , pow, clc_) IMPORT_BINARY(float, f, pow, weft_)

// These two of libclc give zero in place of a subnormal. The shifts by 64 are exact.
float weft_expf(float x) { return clc_expf(x < -87 ? x + 64 : x) * (x < -87 ? 1.603810890548638e-28f : 1); }
float weft_exp2f(float x) { return clc_exp2f(x < -125 ? x + 64 : x) * (x < -125 ? 0x1p-64f : 1); }

// Before version 22, its own is off by dozens of ulps.
float weft_erfcf(float x) { return (float)weft_erfc(x); }

// libclc 22 goes wrong where y log x overflows. Beyond 2^64, a larger y changes no result.
double weft_pow(double x, double y) { return clc_pow(x, __builtin_fabs(y) > 0x1p64 ? __builtin_copysign(0x1p64, y) : y); }
#endif
