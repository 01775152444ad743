// PASSES: parallelize
#define THREE(m, x) m(x##0) m(x##1) m(x##2)
#define NINE(m, x) THREE(m, x##0) THREE(m, x##1) THREE(m, x##2)
#define PAIR(x) double *to##x, double *from##x,
#define STEP(x) to##x[i] = from##x[i] / 3;

// CHECK-LABEL: define {{.*}} @few(
// CHECK-NOT: @weft_rt_apart
// CHECK: detach
void few(THREE(PAIR, _) int n) {
  for (int i = 0; i < n; i++) { THREE(STEP, _) } // REMARK: run-time checks
}

// CHECK-LABEL: define {{.*}} @many(
// CHECK: @weft_rt_apart({{.*}}, i64 18)
void many(NINE(PAIR, _) int n) {
  for (int i = 0; i < n; i++) { NINE(STEP, _) } // REMARK: run-time checks
}

#define SIXTY_THREE(m) NINE(m, a) NINE(m, b) NINE(m, c) NINE(m, d) NINE(m, e) NINE(m, f) NINE(m, g)
void too_many(SIXTY_THREE(PAIR) int n) {
  for (int i = 0; i < n; i++) { SIXTY_THREE(STEP) } // MISSED: too many run-time checks
}

#define LOOP(x) for (int i##x = 0; i##x < n; i##x++)
void deep(double *a, int n) {
  NINE(LOOP, a) NINE(LOOP, b) THREE(LOOP, c) a[ic2] /= 3; // MISSED: too deep
}

// CHECK-LABEL: define {{.*}} @conditional(
// CHECK: @weft_rt_readable
// CHECK: detach
struct arrays { double *to; };
void conditional(struct arrays *s, const char *wanted, int n) {
  for (int i = 0; i < n; i++) if (wanted[i]) s->to[i] /= 3; // REMARK: run-time checks
}
