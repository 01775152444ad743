// cilk_for at the edges of its types, and what it evaluates only once.
#include <cilk/cilk.h>
#include <limits.h>
#include <stdio.h>

#define HALF(n) ((n) / 2)
#define GRAIN HALF(sizeof(int) * 4)
#define UP_TO(i, n) cilk_for (int i = 0; (i) < (n); ++(i))

static _Atomic unsigned long long count, sum;
static void see(unsigned long long value) { count++, sum += value * (value | 1); }
static void report(const char *form) {
  printf("%-16s %llu %llu\n", form, count, sum);
  count = sum = 0;
}

enum colour { red, green, blue, colours };
struct wide { char bytes[12]; };
static int evaluations;
static int counted(int n) { return evaluations++, n; }

int main(int argc, char **argv) {
  int one = argv[argc] ? 0 : 1;
  cilk_for (long i = LONG_MIN; i < LONG_MAX / 2; i += 1L << 60) see(i >> 58);
  report("long, whole span");
  cilk_for (unsigned long i = ULONG_MAX; i >= 1UL << 62; i -= 1UL << 61) see(i >> 58);
  report("unsigned long");
  cilk_for (unsigned char c = 250; c != 4; c++) see(c);
  report("wraps");
  cilk_for (unsigned u = 3; u != UINT_MAX - 2; u -= one) see(u);
  report("wraps down");
  cilk_for (signed char c = -128; c < 127; ++c) see(c);
  report("signed char");
  cilk_for (short s = 30000; -30000 <= s; s -= 1000) see(s);
  report("short");
  cilk_for (int i = 0; i < sizeof(struct wide); i++) see(i);
  report("unsigned bound");
  cilk_for (int i = -5; i < 5u; i++) see(i);
  report("compares unsigned");
  cilk_for (int i = 9; i != -9; i += -3 * one) see(i);
  report("!= either way");
  cilk_for (unsigned u = 20; u > 4; u += -(2u * one)) see(u);
  cilk_for (unsigned u = 20; u != 4; u += -1u) see(u);
  report("unsigned stride");
  cilk_for (enum colour c = red; c < colours; c++) see(c);
  report("enum");
  struct wide row[10];
  cilk_for (const struct wide *w = &row[9]; w > row; w -= 2) see(w - row);
  report("wide pointer");
  #pragma cilk grainsize GRAIN
  UP_TO(k, 50) see(k);
  report("macros");
  _Pragma("cilk grainsize(2)")
  #pragma clang loop unroll(disable)
  cilk_for (int i = 0; i < 1 << 3; i++)
    cilk_for (int j = i; j <= 8; j++)
      if (j & 1) see(i * j); else continue;
  report("nested");
  cilk_for (int i = counted(1); i < counted(20); i += counted(3)) see(i);
  report("once");
#ifdef __WEFT_CILK_H
  return evaluations != 3;
#endif
}
