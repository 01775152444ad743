// PASSES: promote,licm
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

struct vector { long n; double *data; };
static double scale = 2;
static _Thread_local int counts[8];
int step;

// CHECK-LABEL: @nest(
// CHECK: load double, ptr @scale
// CHECK: mul nsw i32 %n, %n
// CHECK: for.cond:
// CHECK: mul nsw i32 %i
// CHECK: for.cond{{[0-9]+}}:
void nest(double *out, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[(i * n + j) % (n * n)] = scale;
}

// The bound is read in any case. The data is not, and v may have no room for it.
// CHECK-LABEL: @bound(
// CHECK: load i64
// CHECK: for.cond:
// CHECK: load ptr
void bound(struct vector *v) {
  for (long i = 0; i < v->n; i++) v->data[i] = 0;
}

static int cube(int x) { return x * x * x; }

// CHECK-LABEL: @sure(
// CHECK: call i32 @cube
// CHECK: sdiv
// CHECK: fdiv
// CHECK: for.cond:
void sure(double *out, int a, int b, double x) {
  for (int i = 0; i < 4; i++) out[i] = cube(a) / b + 1 / x;
}

// CHECK-LABEL: @unsure(
// CHECK: sdiv i32 %a, 3
// CHECK: for.cond:
// CHECK: sdiv i32 %a, %b
// CHECK: fdiv
void unsure(double *out, int n, int a, int b, double x) {
  for (int i = 0; i < n; i++) out[i] = a / 3 + a / b + 1 / x;
}

// CHECK-LABEL: @after_exit(
// CHECK: for.cond:
// CHECK: sdiv
static void leave_if(int c) { if (c) exit(0); }
void after_exit(int *out, int b) {
  for (int i = 0; i < 4; i++) {
    leave_if(b == 0);
    out[i] = 1 / b;
  }
}

// CHECK-LABEL: @written(
// CHECK: for.cond:
// CHECK: load i32, ptr @step
void written(int *out) {
  for (int i = 0; i < 4; i++) *out += step;
}

// CHECK-LABEL: @modes(
// CHECK: for.cond:
// CHECK: fdiv
void modes(double *out, double x) {
  for (int i = 0; i < 2; i++) {
    out[i] = 1 / x;
    fesetround(FE_UPWARD);
  }
}

// CHECK-LABEL: @per_thread(
// CHECK: @llvm.threadlocal.address
// CHECK: for.cond:
void per_thread(int n) {
  for (int i = 0; i < n; i++) counts[i]++;
}

// CHECK-LABEL: @main(
int main(void) {
  double out[4];
  scale = 3, step = 1;
  nest(out, 2);
  bound(&(struct vector){1, out});
  printf("%a %a\n", out[0], out[3]);
  sure(out, 3, 2, 3);
  feclearexcept(FE_ALL_EXCEPT);
  unsure(out, 0, 1, 0, 0);
  written(&step);
  printf("%d %d\n", fetestexcept(FE_ALL_EXCEPT), step);
  modes(out, 3);
  per_thread(2);
  printf("%a %a %d\n", out[0], out[1], counts[1]);
  after_exit(&step, 0);
}
