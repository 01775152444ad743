// Usage: compare COUNT < PTX
//
// Runs each case on the host and on the device, for all pairs of special values and for COUNT seeded
// inputs. Prints its name, the worst error in ulps, and where that was.
#include <float.h>
#include <math.h>
#include <string.h>

#include "harness.h"
#include "host.h"

struct test *tests;

static const double specials[] = {0, 0.5, 1, 2, 2.5, 3, 0x1.fffffffffffffp-2, 0x1.fffffep-2, 0x1p23, 0x1p52, M_PI, M_PI_2,
                                  INFINITY, NAN, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX};
enum { SPECIALS = 2 * sizeof specials / sizeof *specials };

static u64 state;

static u64 random_bits(void) {
  u64 x = state += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}

static int is_single(char type) { return type == 'f' || type == 'F'; }
static u64 encode(char type, double x) { return is_single(type) ? of_float((float)x) : of_double(x); }
static double decode(char type, u64 bits) { return is_single(type) ? to_float(bits) : to_double(bits); }
static u64 special(char type, int i) { return encode(type, i % 2 ? -specials[i / 2] : specials[i / 2]); }

// Most inputs are of a size at which functions neither overflow nor become trivial.
static u64 random_input(char type) {
  static const double scales[] = {0x1p-10, 1, 2, 8, 100, 750};
  u64 kind = random_bits() % 8, bits = random_bits();
  if (type == 'i') return bits;
  if (kind < 6) return encode(type, (double)(int64_t)bits * 0x1p-63 * scales[kind]);
  double any = decode(type, bits);
  return encode(type, isnan(any) ? NAN : any);
}

// A NaN equals any other. A wrong sign of zero is one ulp, and an infinity follows the largest number.
static double distance(char type, u64 want, u64 got) {
  if (type != 'd' && type != 'f') return want != got;
  double x = decode(type, want), y = decode(type, got);
  if (isnan(x) || isnan(y)) return isnan(x) && isnan(y) ? 0 : INFINITY;
  u64 sign = encode(type, -0.0), w = want & ~sign, g = got & ~sign;
  return (want ^ got) & sign ? (double)w + (double)g + 1 : (double)(w > g ? w - g : g - w);
}

static void compare(CUmodule module, const struct test *t, unsigned count) {
  u64(*in)[3] = malloc(count * sizeof *in), *got = malloc(count * sizeof *got);
  state = 0;
  for (unsigned i = 0; i < count; i++) {
    for (int j = 0; j < 3; j++) in[i][j] = random_input(t->type);
    if (i < SPECIALS * SPECIALS) in[i][0] = special(t->type, i / SPECIALS), in[i][1] = special(t->type, i % SPECIALS);
  }
  CUfunction kernel;
  CUdeviceptr inputs, results;
  void *arguments[] = {&inputs, &results};
  OK(cuModuleGetFunction(&kernel, module, t->name));
  OK(cuMemAlloc_v2(&inputs, count * sizeof *in));
  OK(cuMemAlloc_v2(&results, count * sizeof *got));
  OK(cuMemcpyHtoD_v2(inputs, in, count * sizeof *in));
  OK(cuLaunchKernel(kernel, count, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  OK(cuMemcpyDtoH_v2(got, results, count * sizeof *got));
  double worst = 0;
  char where[200] = "";
  for (unsigned i = 0; i < count; i++) {
    u64 want = t->function(in[i][0], in[i][1], in[i][2]);
    if (distance(t->type, want, got[i]) <= worst) continue;
    worst = distance(t->type, want, got[i]);
    snprintf(where, sizeof where, "at %a, %a, %a: %#lx, on the host %#lx", decode(t->type, in[i][0]),
             decode(t->type, in[i][1]), decode(t->type, in[i][2]), got[i], want);
  }
  printf("%s %.0f %s\n", t->name + strlen("kernel_"), worst, where);
  free(in), free(got);
}

int main(int argc, char **argv) {
  char *ptx = NULL;
  size_t capacity = 0;
  if (argc != 2 || getdelim(&ptx, &capacity, 0, stdin) < 0) return 2;
  CUcontext context;
  CUmodule module;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuModuleLoadData(&module, ptx));
  for (const struct test *t = tests; t; t = t->next) compare(module, t, SPECIALS * SPECIALS + (unsigned)atoi(argv[1]));
}
