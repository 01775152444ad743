// The factors of a*b+c are constants that reach it through a struct, a global, or every call.
// flags: -O3 -march=native
// check: parallel
#include "../show.h"
enum { N = 100000 };
struct model { double dt, g; };
double v[N], w[N];
static double rate, step;
static void fall(const struct model *m, double *restrict x) {
  for (int i = 0; i < N; i++) x[i] = m->dt * m->g + x[i];
}
static void decay(void) {
  for (int i = 0; i < N; i++) w[i] = rate * step + w[i];
}
APART static void drift(double *x, double a, double b) {
  for (int i = 0; i < N; i++) x[i] = a * b + x[i]; // remark: runs in parallel
}
APART void unseen(double *x, double a, double b) {
  for (int i = 0; i < N; i++) x[i] = a * b + x[i]; // remark: runs in parallel
}
APART static void reset(void) {
  for (int i = 0; i < N; i++) v[i] = w[i] = -0.3;
}
APART void through_struct(void) { fall(&(struct model){0.1, 3}, v); }
APART void through_globals(double first) { rate = step = first, decay(), rate = 0.1, step = 3, decay(); }
int main(void) {
  reset(), through_struct(), SHOW(v);
  reset(), through_globals(0), SHOW(w);
  reset(), drift(v, 0.1, 3), drift(w, 0.1, 3), SHOW(v);
  reset(), unseen(v, 0.1, 3), SHOW(v);
}
