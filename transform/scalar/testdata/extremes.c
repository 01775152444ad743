// PASSES: promote,simplify,cfg,simplify
#include <stdio.h>

int less(int a, int b) { return a < b ? a : b; }                     // CHECK: call i32 @llvm.smin
int swapped(int a, int b) { return a <= b ? b : a; }                 // CHECK: call i32 @llvm.smax
unsigned at_least(unsigned a, unsigned b) { return a >= b ? a : b; } // CHECK: call i32 @llvm.umax
int clamped(int a) { return 5 > a ? a : 5; }                         // CHECK: call i32 @llvm.smin

int narrow(unsigned char m, unsigned char x) {
  if (x < m) // CHECK: call i8 @llvm.umin
    m = x;
  return m;
}

// CHECK-LABEL: @declines(
// CHECK-NOT: call
int declines(int a, int b, signed char s, unsigned char u) {
  if (s < u)
    s = u;
  return (a < b ? a : b + 1) + (a == b ? a : b) + s;
}

// CHECK-LABEL: @main(
int main(void) {
  for (int a = -200; a <= 200; a += 100)
    for (int b = -200; b <= 200; b += 100)
      printf("%d %d %u %d %d %d\n", less(a, b), swapped(a, b), at_least(a, b), clamped(a), narrow(a, b), declines(a, b, a, b));
}
