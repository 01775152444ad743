// The corners of C that give rare IR. It needs no library, so that it compiles for any target.
#include <stdarg.h>
#include <stdatomic.h>

__asm__(".globl marker");

struct __attribute__((packed)) packed {
  char tag;
  long value;
};
struct big {
  double cells[9];
};
typedef float float4 __attribute__((vector_size(16)));

int table[8] = {1, 2, 3};
int *inside = &table[3];
long asNumber = (long)&table[1];
struct packed squeezed = {'\\', -1};
const char text[] = "quote \" and \\ and \x01 and \xff";
int größe __attribute__((section("sizes"), aligned(64), used)) = 1;
int tentative __attribute__((common));
extern int maybe __attribute__((weak));
_Thread_local int perThread __attribute__((tls_model("initial-exec")));
__attribute__((address_space(3))) int elsewhere;
long double wide = 1.1L;
_Float16 narrow = 0.1;
float special[] = {0.1f, -0.0f, 1e-45f, __builtin_inff(), __builtin_nansf("5"), -__builtin_nanf("")};
double extremes[] = {5e-324, 1.7976931348623157e308, 1e22, __builtin_nans("1")};
__int128 huge = (__int128)-3 << 100;
unsigned _BitInt(77) odd = -1;

int use(int, ...);
static int plain(int x) { return x + 1; }
int renamed(int) __attribute__((alias("plain")));
static void *resolve(void) { return plain; }
int chosen(int) __attribute__((ifunc("resolve")));
__attribute__((constructor(200))) static void start(void) { perThread = &maybe != 0; }
__attribute__((preserve_most, cold, visibility("hidden"))) void rare(void) { use(elsewhere); }

int interpret(const unsigned char *code) {
  static void *const labels[] = {&&add, &&stop};
  static const int offsets[] = {&&add - &&add, &&stop - &&add};
  int total = 0;
  goto *labels[*code++];
add:
  total++;
  goto *(&&add + offsets[*code++]);
stop:
  return total;
}

int assembly(int x) {
  __asm__ volatile("" : "+r"(x), "+m"(table[0]) : : "memory");
  __asm__ goto("" : "+r"(x) : : : out);
  return x;
out:
  return -x;
}

int atomics(_Atomic int *p, _Atomic float *f, volatile int *v) {
  int old = atomic_load_explicit(p, memory_order_acquire);
  atomic_compare_exchange_weak(p, &old, atomic_fetch_add(p, *v));
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store(p, *v = 2);
  *f += 1;
  return old;
}

double variadic(int n, ...) {
  va_list args;
  va_start(args, n);
  double total = va_arg(args, double) + va_arg(args, struct big).cells[n];
  va_end(args);
  return total;
}

struct big byValue(struct big b, int n) {
  double scratch[n];
  use(n, scratch, __builtin_alloca(n));
  b.cells[n] = *(double *)__builtin_assume_aligned(scratch, 8);
  return b;
}

float4 vectors(float4 a, float4 b, int i) {
  a[i] = b[1];
  return __builtin_shufflevector(a, -b, 0, 5, -1, 7) * 2;
}

_Complex double complexes(_Complex double a, _Complex double b) { return a * b; }

int tailCall(int x) { __attribute__((musttail)) return renamed(x); }

double strict(double a, double b) {
#pragma clang fp exceptions(strict)
  return a / b;
}

void hinted(float *restrict a, const float *b, int n) {
#pragma clang loop vectorize(enable) unroll_count(2) distribute(enable)
  for (int i = 0; i < n; i++)
    a[i] += b[i];
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++)
    a[i] *= b[i];
  for (;;)
    switch (use(n)) {
    case 1 ... 3:
      continue;
    case 9:
      __builtin_unreachable();
    default:
      return;
    }
}

#ifdef __x86_64__
#include <immintrin.h>
__attribute__((target("avx512f"))) __m512d gather(const double *p, __m256i at, __mmask8 mask) {
  _mm_prefetch(p, _MM_HINT_T0);
  return _mm512_mask_i32gather_pd(_mm512_setzero_pd(), mask, at, p, 8);
}
__m64 legacy(__m64 a) { return _mm_add_pi16(a, a); }
#endif

#ifdef __ARM_FEATURE_SVE
#include <arm_neon.h>
#include <arm_sve.h>
float32x4_t pairs(const float *p) {
  float32x4x2_t v = vld2q_f32(p);
  return vfmaq_f32(v.val[0], v.val[1], v.val[1]);
}
float scalable(const float *p, int n) {
  svbool_t active = svwhilelt_b32(0, n);
  svfloat32x2_t v = svld2(active, p);
  return svaddv(active, svget2(v, 1));
}
#endif
