// PASSES: promote,inline
#include <stdio.h>
#include <stdlib.h>

struct matrix { int n; double *cells; };
struct big { long v[6]; };

static int twice(int x) { return 2 * x; }
static double clamp(double x, double lo, double hi) {
  if (x * x + x < lo * lo - 1) return lo * 3 - hi;
  if (x * x - x > hi * hi + 1) return hi * 3 - lo;
  return x * lo + hi;
}
static void create(struct matrix *m, int n) {
  m->n = n * n + twice(n) + (n > 100 ? n / 3 : n % 7) + (n > 50 ? n / 5 : n % 3);
  m->cells = calloc(m->n, sizeof(double));
}
void scale(double *out, double *in, int n) {
  for (int i = 0; i < n; i++) out[i] = clamp(in[i] + i, 1, 2); // REMARK: clamp inlined: it is called in a loop
}
void add(double *restrict out, double *restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}
static long drain(struct big b) {
  long sum = 0;
  for (int i = 0; i < 6; i++) sum += b.v[i], b.v[i] = 0;
  return sum;
}
static int by_address(int x) {
  int v[3] = {x, x + 1, x + 2}, *p = &x;
  return v[x % 3] + p[x / 100];
}
__attribute__((nodebug)) static int undescribed(int x) { return twice(x) + 1; }
__attribute__((noinline)) static int apart(int x) { return x; }
__attribute__((weak)) int replaceable(int x) { return x; }
__attribute__((no_builtin)) static int special(int x) { return x; }
static int first(int n, ...) { return n; }
static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
static int scratch(int n) { int v[n + 1]; v[n] = n; return v[n]; }
static int roomy(int n) { char v[1 << 20]; v[n] = n; return v[n]; }

// CHECK-LABEL: @unknown_pointers(
// CHECK: call void @scale
// CHECK: call void @add
void unknown_pointers(double *p, double *q, int n) {
  scale(p, q, n);
  add(p, q, 4); // MISSED: restrict parameters
}

// CHECK-LABEL: @without_debug(
// CHECK-NOT: call i32
__attribute__((nodebug)) int without_debug(int x) { return twice(x); }

// CHECK-LABEL: @main(
// CHECK-NEXT: entry:
// CHECK: alloca [3 x i32]
// CHECK: for.cond
// CHECK-NOT: alloca
// CHECK: ret i32
int main(int argc, char **argv) {
  struct matrix m;
  struct big b = {{1, 2, 3, 4, 5, 6}};
  double x[4] = {1, 2, 3, 4}, y[4];
  create(&m, argc); // REMARK: it allocates a structure
  scale(y, x, argc + 3); // REMARK: objects that the caller knows
  add(x, y, argc + 3); // REMARK: add inlined
  long sum = twice(argc); // REMARK: it is tiny
  for (int i = 0; i < 3; i++) {
    sum += drain(b); // REMARK: drain inlined
    sum += by_address(i); // REMARK: by_address inlined
    sum += undescribed(i); // REMARK: undescribed inlined
    sum += apart(i); // MISSED: noinline
    sum += replaceable(i); // MISSED: linker may replace
    sum += special(i); // MISSED: other options
    sum += first(i, 1); // MISSED: variable number
    sum += factorial(i); // MISSED: recursive
    sum += scratch(i); // MISSED: no fixed size
    sum += roomy(i); // MISSED: frame is large
  }
  printf("%d %ld %a %d\n", m.n, sum, x[3], without_debug(argc));
}

void count_and_bump(int *count, double *a, int n, int mark) {
  *count += mark;
  for (int i = 0; i < n; i++) a[i] += 1;
}

// The loop depends neither on the object that the caller knows, nor on its constant.
// CHECK-LABEL: @nothing_for_the_loop(
// CHECK: call void @count_and_bump
int nothing_for_the_loop(double *a, int n) {
  int count = 0;
  count_and_bump(&count, a, n, 1);
  return count;
}

#define SIX(x) x x x x x x
void many_loops(double *a, int n) { SIX(SIX(for (int i = 0; i < n; i++) a[i] += 1;)) }

// Each loop would get new code twice, since the callee stays.
// CHECK-LABEL: @knows_the_array(
// CHECK: call void @many_loops
double knows_the_array(int n) {
  double a[100] = {0};
  many_loops(a, n);
  return a[0];
}
