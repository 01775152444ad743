// While a sum stays between two powers of two, its values are the multiples of one unit in the last place. A term
// then moves it by the same number of units wherever it stands, unless the term ends on a tie. So the steps of a
// block of terms can all be found from the sum at its start, in vector lanes, and being multiples of that unit
// they add up exactly, in any order. A block that may cross a power of two, or that has a tie, is added in order.
//
// That suits the sums that grow, as norms, energies and integrals do. For those that wander about zero, see sum_in_segments.h.
#include "sum.h"
#include "../system/fpenv.h"
#include "../system/host.h"
#include "vectors.h"

#include <string.h>

// A long block that fails is tried again in short ones.
enum { LONG_BLOCK = 512, SHORT_BLOCK = 64 };
// A term of a block that fails is also logged and tried twice, which costs what so many others gain.
enum { SLOW_TERM = 4 };
// Segments come in groups that fill a vector. A square has the next SIDE terms of each segment of a group.
enum { SIDE = 8, SQUARE = SIDE * SIDE, GROUPS = 4, SEGMENTS = GROUPS * SIDE, MOST_PASSES = 12 };

// Short blocks would fail too where a long one fails by far.
enum outcome { ADDED, FAILS, FAILS_BY_FAR };

int64_t weft_rt_may_sum(void) {
  if (weft_rt_host_reads_flags() || weft_fpenv_traps()) return false;
  volatile double one = 1, tiny = 0x1p-70;
  return one + tiny == one && one - tiny == one;
}

#define INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__)
#define FOR_AVX2 __attribute__((target("avx2,fma")))
#define FOR_AVX512 __attribute__((target("avx512f,avx512dq,fma"), min_vector_width(512)))
#define FOR_FMA __attribute__((target("fma")))
#else
#define FOR_FMA
#endif

#define REAL double
#define BITS uint64_t
#define DIGITS 53
#define FMA __builtin_fma
#define NAME(name) name##_f64
#include "sum_of_type.h"

#define REAL float
#define BITS uint32_t
#define DIGITS 24
#define FMA __builtin_fmaf
#define NAME(name) name##_f32
#include "sum_of_type.h"
