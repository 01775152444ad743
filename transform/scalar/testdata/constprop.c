// PASSES: promote,constprop
#include <stdio.h>

static const struct { char tag; int sizes[3]; double scale; } config = {'c', {4, 5, 6}, 0.5};
static int never_written = 12, written = 13;
static const int port = 16;
int exported = 14;
__attribute__((weak)) const int replaceable = 15;

// CHECK-LABEL: @round_a_loop(
// CHECK-NOT: puts
// CHECK: ret i32 1
int round_a_loop(int n) {
  int x = 1;
  for (int i = 0; i < n; i++)
    if (x != 1)
      x = puts("never");
  return x;
}

// CHECK-LABEL: @tables(
// CHECK-NOT: load
// CHECK: fmul double 1.700000e+01, 5.000000e-01
double tables(void) {
  int k = 1;
  return (config.sizes[k] + never_written) * config.scale;
}

// CHECK-LABEL: @chosen_case(
// CHECK-NOT: switch
// CHECK: ret i32 20
int chosen_case(void) {
  int k = 2;
  switch (k) {
  case 1: return 10;
  case 2: return 20;
  }
  return 30;
}

// CHECK-LABEL: @declines(
double declines(int n) {
  int zero = 0, big = (1 << 24) + 1, x = written++; // CHECK: load i32, ptr @written
  x += exported;                                    // CHECK: load i32, ptr @exported
  x += *&replaceable;                               // CHECK: load i32, ptr @replaceable
  x += *(volatile int *)&port;                      // CHECK: load volatile
  if (n)
    x += 1 / zero;       // CHECK: sdiv i32 1, 0
  return (float)big + x; // CHECK: sitofp i32 16777217
}

int main(void) { printf("%d %g %d %a\n", round_a_loop(3), tables(), chosen_case(), declines(0)); }
