// Finds the vectors that both the processor and the kernel support.
#include "vectors.h"

#if defined(__x86_64__)

#include "../system/host.h"
#include "../system/system.h"

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>
#include <xmmintrin.h>

enum { SSE2 = 16, AVX2 = 32, AVX512 = 64 };

static bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

// The bits of XCR0 say which registers the kernel saves.
static uint32_t saved_state(void) {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

// Each level needs all the features that LLVM takes it to imply.
static int supported(void) {
  enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
  uint32_t a, b, basic, c, d, extended;
  if (!__get_cpuid(1, &a, &b, &basic, &d) || !__get_cpuid_count(7, 0, &a, &extended, &c, &d)) return SSE2;
  if (!has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_OSXSAVE | bit_AVX) ||
      !has_all(extended, bit_AVX2) || !has_all(saved_state(), YMM_STATE))
    return SSE2;
  if (!has_all(basic, bit_FMA | bit_F16C) || !has_all(saved_state(), ZMM_STATE) ||
      !has_all(extended, bit_AVX512F | bit_AVX512CD | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL))
    return AVX2;
  return AVX512;
}

static int allowed(void) {
  const char *value = getenv("WEFT_VECTORS");
  if (!value || !*value || strcmp(value, "avx512") == 0) return AVX512;
  if (strcmp(value, "avx2") == 0) return AVX2;
  if (strcmp(value, "sse2") == 0) return SSE2;
  weft_rt_warn_of_setting("WEFT_VECTORS", value, "sse2, avx2 or avx512");
  return AVX512;
}

// With masks, LLVM computes in lanes that the loop would have skipped, and it rounds and converts by other
// instructions. That shows only in the exception flags, in traps, and in other rounding modes than the default.
__attribute__((noinline)) static int widest(void) {
  int limit = weft_rt_host_reads_flags() ? SSE2 : allowed(), most = supported();
  return limit < most ? limit : most;
}

int64_t weft_rt_vector_bytes(void) {
  static _Atomic int known;
  if ((_mm_getcsr() & (_MM_ROUND_MASK | _MM_MASK_MASK)) != (_MM_ROUND_NEAREST | _MM_MASK_MASK)) return SSE2;
  int bytes = atomic_load_explicit(&known, memory_order_relaxed);
  if (!bytes) atomic_store_explicit(&known, bytes = widest(), memory_order_relaxed);
  return bytes;
}

#endif
