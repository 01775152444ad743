// PASSES: promote,constprop,simplify,cfg,simplify,dce,loop-form
#include <stdio.h>
#include <string.h>

// CHECK-LABEL: @nest(
// CHECK-NOT: {{alloca|lifetime|switch}}
void nest(int n, int *a) {
  // CHECK: %i = phi i32 [ 0, %entry ]
  // CHECK-NEXT: icmp slt i32 %i, %n
  // CHECK-NEXT: br i1
  for (int i = 0; i < n; i++)
    // CHECK: %j = phi i32 [ 0,
    // CHECK-NEXT: icmp slt i32 %j, %n
    // CHECK-NEXT: br i1
    for (int j = 0; j < n; j++) {
      int x = i * j;
      a[j] += x; // CHECK: store
    }            // CHECK-NEXT: add nsw i32 %j, 1
}                // CHECK-NEXT: br label {{.*}}, !llvm.loop

// CHECK-LABEL: @jumps(
// CHECK-NOT: {{switch|cleanup.dest|unreachable}}
int jumps(int n, const int *a) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    char outer[8];
    sprintf(outer, "%d", i);
    for (int j = 0; j < n; j++) {
      char middle[n];
      sprintf(middle, "%d", j);
      {
        char inner[8];
        sum += sprintf(inner, "%s%s", outer, middle);
        if (a[j] == i)
          continue;
        if (a[j] == i + 2)
          break;
        if (sum > 60)
          return -sum;
        if (a[j] == 2 * i)
          goto next;
      }
      sum += a[j];
    }
    sum++;
  next:;
  }
  return sum;
}

// CHECK-LABEL: @two_exits(
// CHECK-NOT: phi i1
int two_exits(int n, const int *a) {
  int i = 0;
  while (i < n && (a[i] > 0 || a[i] == -5))
    i++;
  return i;
}

// CHECK-LABEL: @repeats(
// CHECK-NOT: phi i1
// CHECK: br {{.*}}label %do.body{{.*}}, !llvm.loop
// CHECK-NOT: !llvm.loop
int repeats(const int *a) {
  int i = 0;
  do
    i++;
  while (i < 2 || a[i] > 0);
  return i;
}

// Threading this switch would make the loop irreducible.
// CHECK-LABEL: @machine(
// CHECK: switch i32 %state
int machine(int n) {
  for (int state = 0;;)
    switch (state) {
    case 0: state = n & 1 ? 1 : 2; break;
    case 1: n = 3 * n + 1, state = 2; break;
    case 2: n /= 2, state = 0; if (n < 2) return n;
    }
}

int main(void) {
  int a[] = {5, 1, 3, -5, 2, 0, 4, 0};
  for (int n = 2; n < 8; n++)
    printf("%d %d %d %d\n", jumps(n, a), two_exits(n, a), repeats(a), machine(n));
  nest(8, a);
  printf("%d\n", a[7]);
}
