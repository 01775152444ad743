// The shapes of a spawned call: targets, callees, declarations, and operands that the parent goes on to change.
#include <cilk/cilk.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct { long part[9]; } big;
typedef struct { int x, y, z; } odd;
typedef int number;
struct flags { unsigned low : 3, high : 9; };
struct __attribute__((packed)) packed { char c; long value; };
struct node { struct node *next; int value; int (*method)(int); };

static int slow(int n) {
  for (volatile int i = 0; i < 20000; i++) {}
  return n;
}
static int twice(int n) { return 2 * slow(n); }
static long total(big b) { slow(0); return b.part[0] + b.part[8]; }
static big doubled(big b) { b.part[8] *= twice(1); return b; }
static odd triple(int n) { return (odd){slow(n), n + 1, n + 2}; }
static int sum3(const int *v) { slow(0); return v[0] + v[1] + v[2]; }
static double complex turn(double complex z) { return z * I; }
static int (*choose(int n))(int) { return n ? twice : slow; }
static int calls;
static int next(void) { return ++calls; }

static void operands(void) {
  long totals[40];
  int sums[40];
  big b = {{0}}, results[40];
  char copies[40][4], digits[] = "0123456789012345678901234567890123456789012345678";
  for (int i = 0; i < 40; i++) {
    b.part[0] = i, b.part[8] = i * i;
    totals[i] = cilk_spawn total(b);
    results[i] = cilk_spawn doubled((big){{[8] = i}});
    sums[i] = cilk_spawn sum3((int[]){i, i & 1 ? next() : 0, 3});
    cilk_spawn memcpy(copies[i], digits + next() % 9, 4);
  }
  long once = cilk_spawn total(b);
  b.part[0] = -1;
  cilk_sync;
  long hash = once;
  for (int i = 0; i < 40; i++)
    hash = (hash * 7 + totals[i] + results[i].part[8] + sums[i] + copies[i][3]) % 1000003;
  printf("operands %ld\n", hash);
}

static void targets(void) {
  struct flags f[2] = {{0}}, g = {0};
  struct packed p[2];
  struct node b = {0, 0, twice}, a = {&b, 0, slow}, *n = &a;
  int cells[3], *cell = cells, i = 0;
  _Atomic int shared;
  f[i++].high = cilk_spawn twice(100);
  g.low = cilk_spawn slow(13);
  (p + i)->value = cilk_spawn slow(5);
  n->next->value = cilk_spawn n->next->method(4);
  n = 0;
  *cell++ = cilk_spawn choose(1)(6);
  *(cell++) = cilk_spawn (*a.method)(7);
  (cells[2]) = cilk_spawn (twice(8));
  shared = cilk_spawn slow(9);
  cilk_sync;
  printf("targets %d %d %ld %d %d %d %d %d\n", f[0].high, g.low, p[1].value, b.value, cells[0], cells[1], cells[2], shared);
}

static void declarations(int n) {
  number a = cilk_spawn twice(1), b = 3, c = cilk_spawn twice(b);
  const double root = cilk_spawn sqrt(n);
  __auto_type deduced = cilk_spawn triple(n);
  number (*picked)(int) = cilk_spawn choose(n);
  double complex z = cilk_spawn turn(1 + 2 * I);
  _Bool any = cilk_spawn turn(n);
  if (n)
    cilk_spawn slow(1);
  else
    cilk_spawn slow(2);
  cilk_sync;
  printf("declarations %d %d %.1f %d %d %.0f %d\n", a, c, root, deduced.z, picked(2), creal(z), any);
}

int main(void) {
  operands();
  targets();
  declarations(16);
  return 0;
}
