// PASSES: unroll-lists

// CHECK-LABEL: define {{.*}} @least(
// CHECK-NOT: llvm.loop
// CHECK: ret i32
int least(int a, int b, int c) {
  int list[] = {a, b, c}, *best = list;
  for (int *p = list + 1; p != list + 3; p++) best = *p < *best ? p : best;
  return *best;
}

// CHECK-LABEL: define {{.*}} @long_list(
// CHECK: llvm.loop
int long_list(int a, int b, int c) {
  int list[12] = {a, b, c}, *best = list;
  for (int *p = list + 1; p != list + 12; p++) best = *p < *best ? p : best;
  return *best;
}

// CHECK-LABEL: define {{.*}} @sum(
// CHECK: llvm.loop
double sum(double a, double b, double c) {
  double list[] = {a, b, c}, total = 0;
  for (double *p = list; p != list + 3; p++) total += *p * 3;
  return total;
}
