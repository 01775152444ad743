// Operations whose bits depend on constants that LLVM may find.
// PASSES: promote,rounding
#include <math.h>
static double exponent = 2;
void reset(void) { exponent = 2; }

// CHECK-LABEL: @tested(
// CHECK: call {{.*}}@pow{{.*}}!weft.foldable
double tested(double x, double e) {
  return e == 2 ? pow(x, e) : x;
}

// CHECK-LABEL: @tested_in_memory(
// CHECK: call {{.*}}@pow{{.*}}!weft.foldable
double tested_in_memory(double x, const int *k) {
  return *k != 2 ? x : pow(x, *k);
}

// CHECK-LABEL: @cancelled(
// CHECK: call {{.*}}@pow{{.*}}!weft.foldable
double cancelled(double x, int low) {
  int high = low + 2;
  return pow(x, high - low);
}

// CHECK-LABEL: @stored_again(
// CHECK: call {{.*}}@pow{{.*}}!weft.foldable
double stored_again(double x) {
  return pow(x, exponent);
}

// CHECK-LABEL: @unrolled(
// CHECK: call {{.*}}@llvm.fmuladd{{.*}}!weft.foldable
void unrolled(double *w) {
  for (int k = 0; k < 8; k++) w[k] = 0.1 * k - 0.3;
}

// CHECK-LABEL: @wide(
// CHECK: call {{.*}}@llvm.fmuladd{{.*}}!weft.foldable
void wide(long double *w) {
  for (int k = 0; k < 8; k++) w[k] = 0.1L * k - 0.7L;
}

// CHECK-LABEL: @peeled(
// CHECK: call {{.*}}@llvm.fmuladd{{.*}}!weft.foldable
void peeled(double *w, int n, double later) {
  double p = 0.1;
  for (int k = 0; k < n; k++) w[k] = p * 3 - 0.3, p = later;
}
