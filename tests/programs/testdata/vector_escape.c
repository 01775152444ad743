// Lanes that have left a loop would overflow if they went on. This has no mask registers to stop them.
// flags: -O2
#include "show.h"
#include <fenv.h>
enum { N = 3000 };
int steps[N];
float last[N];
APART void escape(void) {
  for (int i = 0; i < N; i++) { // remark: outer loop vectorised
    double c = 3.0 * i / N - 2, a = 0, b = 0;
    int k = 0;
    for (; k < 100 && a * a + b * b < 4; k++) {
      double t = a * a - b * b + c;
      b = 2 * a * b + 0.3, a = t;
    }
    steps[i] = k;
  }
}
APART void grow(void) {
  for (int i = 0; i < N; i++) { // remark: outer loop vectorised
    float r = 1 + (i * 37 % N + 1) * 1e-6f;
    while (r < 1e9f) r = r * r + 1e-7f * r;
    last[i] = r;
  }
}
int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  escape(), grow();
  printf("%d\n", fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO));
  SHOW(steps), SHOW(last);
}
