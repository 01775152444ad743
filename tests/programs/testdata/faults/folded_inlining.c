// Whether LLVM inlines a call, and so finds its constants, rests on the callee's other loops and other calls.
// flags: -O2
// check: parallel
#include "../show.h"
enum { N = 50000 };
double x[N], y[N], z[N];
static void smooth(double *out, const double *in, int n) {
  for (int i = 1; i < n; i++) out[i] = (in[i - 1] + in[i]) / 2; // missed: may find constants for the pow
}
static void energies(double *out, double *spare, int n, double exponent) {
  for (int i = 0; i < n; i++) spare[i] = sin(x[i]); // missed: may find constants for the pow
  smooth(out, spare, n);
  for (int i = 0; i < n; i++) out[i] = pow(out[i] + 2, exponent);
}
// It is too large to inline at two calls, but LLVM inlines any function at its only one.
static void clamp(double *out, double *spare, int n, double least) {
  for (int i = 0; i < n; i++) out[i] = fmax(x[i], least);
  for (int i = 0; i < n; i++) spare[i] = sin(x[i]) + cos(out[i]) + tan(spare[i]) + atan(x[i]) + erf(out[i]) + cbrt(x[i]);
  for (int i = 0; i < n; i++) spare[i] = sin(spare[i]) + cos(x[i]) + tan(out[i]) + atan(out[i]) + erf(x[i]) + cbrt(out[i]);
}
APART void both_energies(int n) { energies(z, y, n, 1.5), energies(y, z, n, 2); }
APART void both_clamps(int n) { clamp(z, y, n, 0.25), clamp(y, z, n, 0); }
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 3 ? sin(i / 7919.0) : -0.0; // remark: in parallel
  volatile int n = N;
  both_energies(n), SHOW(y), SHOW(z);
  both_clamps(n), SHOW(y), SHOW(z);
}
