// PASSES: promote,dce
#include <math.h>
#include <stdio.h>
#include <string.h>

static int square(int x) { return x * x; }

// CHECK-LABEL: @unused(
// CHECK-NOT: {{alloca|%sum|store|call|load}}
void unused(int n, const int *a) {
  int sum = 0, written[100];
  memset(written, 0, n);
  for (int i = 0; i < n; i++) {
    sum += a[i];
    written[i] = square(sum) + written[0];
  }
}

// CHECK-LABEL: @declines(
int declines(int n, volatile int *port, double x) {
  int read[8], lent[2];
  read[n] = 3;             // CHECK: store i32 3
  lent[n] = 0;             // CHECK: store i32 0
  (void)*port;             // CHECK: load volatile
  __builtin_assume(n < 2); // CHECK: llvm.assume
  log(x);                  // CHECK: @log(
  puts((char *)lent);      // CHECK: @puts(
  return read[0];
}

int main(void) {
  int a[] = {1, 2};
  unused(2, a);
  printf("%d\n", declines(0, a, 1));
}
