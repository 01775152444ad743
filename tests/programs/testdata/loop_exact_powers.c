// Constants that reach pow are no obstacle where they cannot change its result.
// flags: -O2
// check: parallel
#include "show.h"
enum { N = 50000 };
double x[N], y[N];
float f[N];
static float clamp(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
APART void encode(void) {
  for (int i = 0; i < N; i++) f[i] = powf(clamp(x[i], 0, 1), 1 / 2.2f); // remark: runs in parallel
}
APART void square(void) {
  for (int i = 0; i < N; i++) f[i] = powf(clamp(x[i], 0.3f, 1.7f), 2); // remark: runs in parallel
}
APART void capped(void) {
  for (int i = 0; i < N; i++) y[i] = pow(x[i] > 2 ? 2 : x[i], 1.4); // remark: runs in parallel
}
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i / 7919.0;
  encode(), SHOW(f);
  square(), SHOW(f);
  capped(), SHOW(y);
}
