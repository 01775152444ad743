// Constants change what pow, fmax and the functions of floats return.
// flags: -O2
// check: parallel
#include "../show.h"
enum { N = 50000 };
double x[N], y[N];
float f[N];
void raise_to(double *out, double base) {
  for (int i = 0; i < N; i++) out[i] = pow(base, x[i]); // missed: may find constants for the pow
}
void at_least(double *out, double least) {
  for (int i = 0; i < N; i++) out[i] = fmax(x[i], least);
}
void ordinary(double *out, double exponent) {
  for (int i = 0; i < N; i++) out[i] = pow(x[i], exponent); // remark: runs in parallel
}
static double to_the(double v, int exponent) { return pow(v, exponent); }
APART void squares(double *restrict out) {
  for (int i = 0; i < N; i++) out[i] = to_the(x[i], 2) + to_the(x[i], 3); // remark: runs in parallel
}
APART void taps(void) {
  for (int i = 0; i < N; i++) { // missed: may find constants for the sinf
    float sum = 0;
    for (int k = 1; k < 9; k++) sum += sinf(k * 0.7137f) / (i + k);
    f[i] = sum;
  }
}
APART void powers_of_eight(void) { raise_to(y, 8); }
APART void rectify(void) { at_least(y, 0); }
APART void adiabatic(void) { ordinary(y, 1.4); }
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 3 ? i / 7919.0 : -0.0;
  powers_of_eight(), SHOW(y);
  rectify(), SHOW(y);
  adiabatic(), SHOW(y);
  squares(y), SHOW(y);
  taps(), SHOW(f);
}
