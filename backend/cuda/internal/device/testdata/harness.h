// A case is a function of three words. Compiled with -DKERNELS, it gets a kernel that applies it to
// many inputs. Otherwise it is entered in the list that compare.c runs on both sides.
#include <stdint.h>

typedef uint64_t u64;

struct test {
  const char *name;
  char type; // of the inputs: d, f, or i for any bits; with D or F, the result is an integer
  u64 (*function)(u64, u64, u64);
  struct test *next;
};

extern struct test *tests;

static inline double to_double(u64 bits) { return __builtin_bit_cast(double, bits); }
static inline float to_float(u64 bits) { return __builtin_bit_cast(float, (uint32_t)bits); }
static inline u64 of_double(double x) { return __builtin_bit_cast(u64, x); }
static inline u64 of_float(float x) { return __builtin_bit_cast(uint32_t, x); }

#ifdef KERNELS
int block(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.x");
#define ENTER(name, type)                                \
  void kernel_##name(u64 inputs, u64 results) {          \
    const u64 *in = (const u64 *)inputs + 3 * block();   \
    ((u64 *)results)[block()] = case_##name(in[0], in[1], in[2]); \
  }
#else
#define ENTER(name, type)                                       \
  __attribute__((constructor)) static void enter_##name(void) { \
    static struct test t = {"kernel_" #name, type, case_##name}; \
    t.next = tests, tests = &t;                                 \
  }
#endif

#define CASE(name, type)                  \
  static u64 case_##name(u64, u64, u64); \
  ENTER(name, type)                       \
  static u64 case_##name(u64 a, u64 b, u64 c)

// REAL makes a case for each precision from an expression in x, y, z and the integer n.
// WHOLE is for an expression whose value is an integer. F(sin, x) is sin(x) or sinf(x).
#define EVALUATE(name, type, T, encode, ...)               \
  CASE(name, type) {                                       \
    T x = to_##T(a), y = to_##T(b), z = to_##T(c);         \
    int n = (int)(c % 4099) - 2049;                        \
    return encode((__VA_ARGS__));                          \
  }
#define REAL(name, ...) \
  EVALUATE(name, 'd', double, of_double, __VA_ARGS__) EVALUATE(name##f, 'f', float, of_float, __VA_ARGS__)
#define WHOLE(name, ...) \
  EVALUATE(name, 'D', double, (u64), __VA_ARGS__) EVALUATE(name##f, 'F', float, (u64), __VA_ARGS__)
#define F(name, ...) _Generic(x, float: name##f(__VA_ARGS__), double: name(__VA_ARGS__))
