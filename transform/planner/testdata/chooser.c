// PASSES: polyhedral,parallelize,vectorize-outer
// FLAGS: --target=x86_64-linux-gnu -march=x86-64-v3

// The new version and the original each report their end.
// CHECK-LABEL: define {{.*}} @scale(
// CHECK: call i64 @weft_rt_choose(ptr @weft.site
// CHECK: call void @weft_rt_chosen(
// CHECK: call void @weft_rt_chosen(
void scale(long n, double *y) {
  for (long i = 0; i < n; i++) y[i] /= 3; // REMARK: runs in parallel
}

// Its parts give other bits than the original does, so no clock may choose between the two.
// CHECK-LABEL: define {{.*}} @regrouped(
// CHECK: select i1 {{.*}}, i64 2, i64 3
// CHECK: @weft_rt_choose
// CHECK: detach
double regrouped(long n, const double *x) {
#pragma clang fp reassociate(on)
  double s = 0;
  for (long i = 0; i < n; i++) s += x[i]; // REMARK: a reduction of
  return s;
}

// CHECK-LABEL: define {{.*}} @bytes(
// CHECK-NOT: detach
// CHECK-LABEL: define {{.*}} @doubles(
unsigned char small[200000];
double large[200000];
void bytes(void) {
  for (int i = 0; i < 200000; i++) small[i] = small[i] * 3 + 1; // MISSED: too little work
}
void doubles(void) {
  for (int i = 0; i < 200000; i++) large[i] = large[i] * 3 + 1; // REMARK: runs in parallel
}

unsigned long refill(const unsigned char *next, unsigned bits, unsigned wanted) {
  unsigned long held = 0;
  for (; bits < wanted; bits += 8) held += (unsigned long)*next++ << bits; // MISSED: too little work
  return held;
}
