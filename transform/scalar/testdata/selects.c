// PASSES: promote,simplify,cfg
#include <stdio.h>

// CHECK-LABEL: @count(
// CHECK-NOT: br
// CHECK: select i1 %{{.*}}, i1 %{{.*}}, i1 false
// CHECK-NEXT: add nsw i32 %n, 1
// CHECK-NEXT: select
int count(int n, int x) {
  if (x > 1 && x < 7)
    n++;
  return n;
}

// CHECK-LABEL: @either(
// CHECK: select i1 %{{.*}}, i1 true, i1 %
// CHECK-NEXT: br i1
// CHECK-NOT: br i1
void either(int x, int y) {
  if (x == 1 || y / 2 == 1)
    puts("either");
}

// CHECK-LABEL: @neither(
// CHECK: br i1
// CHECK-NOT: br i1
void neither(int x, int y) {
  if (x == 1 || !(y == 2) || x == y)
    puts("neither");
}

// CHECK-LABEL: @larger(
// CHECK-NOT: br
// CHECK: select i1 %cmp, double
double larger(double m, double x) {
  if (x > m)
    m = -x;
  return m;
}

// CHECK-LABEL: @declines(
// CHECK-NOT: select
double declines(int x, int y, const int *p, double d) {
  if (y)
    x /= y; // may trap
  if (p)
    x += *p; // may fault
  if (x > 0)
    d *= 3; // may overflow
  if (x > 1 && d < 2) // may be invalid
    puts("small");
  if (x > 2)
    x = (x * x + y) * (x - y) * 3; // costs too much
  return x + d;
}

// CHECK-LABEL: @main(
int main(void) {
  for (int x = 0; x < 9; x++)
    for (int y = 0; y < 4; y++) {
      either(x, y);
      neither(x, y);
      printf("%d %g %g\n", count(y, x), larger(x, y), declines(x, y, y ? &x : 0, y));
    }
}
