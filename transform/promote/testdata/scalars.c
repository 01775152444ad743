// PASSES: promote
#include <stdio.h>

// CHECK-LABEL: @sum(
// CHECK-NOT: alloca
int sum(int n, const int *a) {
  int s = 0, unchanged = n;
  // CHECK: for.cond:
  // CHECK-NEXT: %i = phi
  // CHECK-NEXT: %s = phi
  // CHECK-NOT: phi
  for (int i = 0; i < n; i++) {
    int inner;
    if (a[i] > 0) // CHECK: if.end:
      inner = 2;  // CHECK-NEXT: %inner = phi
    unchanged = unchanged;
    s += a[i] > 0 && inner;
  }
  return s + unchanged; // CHECK-NOT: lifetime
}

// CHECK-LABEL: @through_pointers(
// CHECK-NOT: alloca
// CHECK: ret i32 7
int through_pointers(void) {
  int x = 1, *p = &x, **q = &p;
  **q = 7;
  return x;
}

// CHECK-LABEL: @irreducible(
// CHECK-NOT: {{alloca|%fixed.* = phi}}
int irreducible(int n) {
  int fixed = 0, steps = 0;
  fixed = n;
  if (n & 1)
    goto odd;
even:
  steps += 2;
  fixed = fixed;
odd:
  steps++;
  if (steps < 10)
    goto even;
  return steps + fixed;
}

// CHECK-LABEL: @declines(
int declines(int n) {
  int escapes = 1;        // CHECK: %escapes = alloca
  volatile int shaky = 2; // CHECK: %shaky = alloca
  _Atomic int shared = 3; // CHECK: %shared = alloca
  int sized[n];           // CHECK: alloca i32, i64
  sscanf("4", "%d", &escapes);
  *sized = 5;
  return escapes + shaky + shared + *sized;
}

int main(void) {
  int a[] = {3, -1, 4};
  printf("%d %d %d %d %d\n", sum(3, a), through_pointers(), irreducible(2), irreducible(3), declines(2));
}
