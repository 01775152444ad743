// The sums of the runtime against plain loops, on terms that are meant to cross powers of two and to end on ties.
#include "../src/nest/sum.h"
#include "../src/nest/vectors.h"
#include "check.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST = 3000, KINDS = 9 };

static uint64_t state = 1;
static uint64_t next(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 11; }
static double uniform(void) { return next() * 0x1p-53; }

// unit is that of the total's last place.
static double term(int kind, double unit) {
  switch (kind) {
  case 0: return uniform();
  case 1: return uniform() - 0.5;
  case 2: return -uniform() * uniform();
  case 3: return unit * (next() % 9 - 4.0) / 2;
  case 4: return unit * (next() % 400 ? floor(uniform() * 64) + 0.25 : 0.5);
  case 5: return unit * (uniform() - 0.5) * 3;
  case 6: return ldexp(uniform() - 0.3, -(int)(next() % 60));
  case 7: return next() % 2000 ? uniform() : (double[]){INFINITY, NAN, -1e30, 0}[next() % 4];
  default: return unit * (next() % 2 ? 40.3 : -40.3);
  }
}

static bool can_fuse(void) {
#if defined(__x86_64__)
  return __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

// It returns how many trials took no term one by one.
#define TRIALS(name, real, digits, least, most, fused_step, sum)                                                       \
  static int name(void) {                                                                                              \
    static real x[2 * MOST], *y = x + MOST;                                                                            \
    int quick = 0;                                                                                                     \
    for (int trial = 0; trial < 3000; trial++) {                                                                       \
      int kind = next() % KINDS, count = next() % MOST, fused = can_fuse() && next() % 2;                              \
      int exponent = (int[]){next() % 24, next() % 24, next() % 60, least + next() % 120, most - next() % 4}[next() % 5]; \
      double unit = ldexp(1, exponent - digits + 1), power = ldexp(1, exponent);                                       \
      real start = (double[]){power * (1 + uniform()), power + unit * (next() % 50), 2 * (power - unit * (1 + next() % 50))}[next() % 3]; \
      if (next() % 2) start = -start;                                                                                  \
      for (int i = 0; i < count; i++) x[i] = term(kind, unit), y[i] = trial % 3 ? 1 : 1 + uniform();                   \
      fesetround((int[]){FE_TONEAREST, FE_TONEAREST, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[next() % 6]); \
      real want = start;                                                                                               \
      for (int i = 0; i < count; i++) want = fused ? fused_step(x[i], y[i], want) : want + x[i];                       \
      int64_t debt = count;                                                                                            \
      real got = sum(start, x, fused ? y : NULL, count, &debt);                                                        \
      fesetround(FE_TONEAREST);                                                                                        \
      CHECK(memcmp(&want, &got, sizeof got) == 0 || (isnan(want) && isnan(got)));                                      \
      quick += count > 0 && debt == 0;                                                                                 \
    }                                                                                                                  \
    return quick;                                                                                                      \
  }

TRIALS(doubles, double, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP - 1, fma, weft_rt_sum_f64)
TRIALS(floats, float, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP - 1, fmaf, weft_rt_sum_f32)

// A sum of products that keeps coming back to zero is added in segments.
static int wandering(void) {
  static double x[2 * MOST], *y = x + MOST;
  int quick = 0;
  for (int trial = 0; trial < 100; trial++) {
    int count = 256 + next() % (MOST - 256);
    double want = 0;
    for (int i = 0; i < count; i++) want = fma(x[i] = uniform() - 0.5, y[i] = uniform(), want);
    int64_t debt = 0;
    CHECK(weft_rt_sum_f64(0, x, y, count, &debt) == want);
    quick += debt == 0;
  }
  return quick;
}

int main(void) {
  CHECK(!can_fuse() || wandering() > 50 || weft_rt_vector_bytes() < 32);
  CHECK(doubles() > 200);
  CHECK(floats() > 200);
}
