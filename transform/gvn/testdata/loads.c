// PASSES: promote,gvn
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct grid { int n; double *cells; };
static int size, limit = 7;
int shared;

// CHECK-LABEL: @across_loop(
// CHECK-NOT: load i32
// CHECK-NOT: load ptr
double across_loop(struct grid *g, int n) {
  g->cells = malloc(n * sizeof(double));
  g->n = n;
  size = n;
  for (int i = 0; i < g->n; i++) g->cells[i] = i < limit ? sqrt(i) : 0;
  printf("filled %d\n", size);
  return g->cells[size - 1];
}

// CHECK-LABEL: @written_in_one_arm(
// CHECK: load i32, ptr %p
// CHECK: load i32, ptr %p
int written_in_one_arm(int *p, int *q, int c) {
  int before = *p;
  if (c) *q = 5;
  return before + *p;
}

// CHECK-LABEL: @written_later_in_loop(
// CHECK: load i32, ptr %p
int written_later_in_loop(int *p) {
  int sum = 0;
  *p = 1;
  for (int i = 0; i < 3; i++) {
    sum += *p;
    p[i] = 9;
  }
  return sum;
}

static void bump(void) { shared++; }
static int peek(void) { return shared; }

// CHECK-LABEL: @calls(
// CHECK: call i32 @peek
// CHECK-NOT: call i32 @peek
// CHECK: call void @bump
// CHECK: call i32 @peek
int calls(float *f) {
  int sum = peek();
  size = 2;
  sum += peek();
  bump();
  return sum + peek();
}

// CHECK-LABEL: @rounding(
// CHECK: fdiv
// CHECK-NOT: fdiv
// CHECK: @fesetround
// CHECK: fdiv
void rounding(double x) {
  printf("%a\n", 1 / x);
  printf("%a\n", 1 / x);
  fesetround(FE_UPWARD);
  printf("%a\n", 1 / x);
}

// CHECK-LABEL: @punned(
// CHECK: load i32, ptr %p
int punned(int *p) {
  *p = 0;
  *(float *)p = 1;
  return *p;
}

// CHECK-LABEL: @polled(
// CHECK: load volatile
// CHECK: load volatile
int polled(volatile int *p) { return *p + *p; }

// CHECK-LABEL: @acquired(
// CHECK: load i32, ptr @size
// CHECK: load atomic
// CHECK: load i32, ptr @size
int acquired(int *flag) { return size + __atomic_load_n(flag, __ATOMIC_ACQUIRE) + size; }

// CHECK-LABEL: @error_number(
// CHECK: load i32, ptr %error
int error_number(int *error, double x) {
  *error = 0;
  sqrt(x);
  return *error;
}

// CHECK-LABEL: @main(
int main(void) {
  struct grid g;
  int v[3] = {1, 2, 3};
  float f;
  printf("%a\n", across_loop(&g, 5));
  printf("%d %d\n", written_in_one_arm(v, v, 1), written_later_in_loop(v));
  printf("%d %d\n", calls(&f), punned(v));
  rounding(3);
}
