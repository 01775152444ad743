// Operations that give the same bits whatever LLVM sees.
// PASSES: promote,rounding
#include <math.h>
static double exponent = 2;
void set(double e) { exponent = e; }

// CHECK-LABEL: @literal(
// CHECK-NOT: weft.foldable
double literal(double x) {
  return pow(x, 2);
}

// CHECK-LABEL: @other_arm(
// CHECK-NOT: weft.foldable
double other_arm(double x, double e) {
  return e == 2 ? x : pow(x, e);
}

// CHECK-LABEL: @plain_exponent(
// CHECK-NOT: weft.foldable
double plain_exponent(double x, double e) {
  return e == 3 ? pow(x, e) : x;
}

// CHECK-LABEL: @variable(
// CHECK-NOT: weft.foldable
double variable(double x) {
  return pow(x, exponent);
}

// CHECK-LABEL: @long_loop(
// CHECK-NOT: weft.foldable
void long_loop(double *w, int n) {
  for (int k = 0; k < n; k++) w[k] = 0.1 * k - 0.3;
}

// CHECK-LABEL: @exact(
// CHECK-NOT: weft.foldable
void exact(double *w) {
  for (int k = 0; k < 8; k++) w[k] = 0.5 * k - 0.3;
}
