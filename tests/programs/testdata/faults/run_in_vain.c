// After the end mark comes garbage, on which an iteration would overwrite a frame, jump astray or never end.
#include "../loops.h"

#define WORK(s, i) \
  double s = 0;    \
  for (int step = 0; step < 100; step++) s += sqrt(step + i)

KERNEL static double pick(int k, double s) {
  volatile double t[4] = {0};
  t[k] = s;
  return t[2];
}

KERNEL static double one_of(int k, double s) {
  switch (k) {
  case 0: return sin(s);
  case 1: return cos(s);
  case 2: return s * s;
  case 3: return atan(s);
  default: __builtin_unreachable();
  }
}

#define LOOP(name, statement)                                         \
  KERNEL void name(double *out, const long *kind, int n, long many) { \
    for (int i = 0; i < n; i++) {                                     \
      if (kind[i] < 0) break;                                         \
      WORK(s, i);                                                     \
      statement;                                                      \
      out[i] = s;                                                     \
    }                                                                 \
  }

LOOP(frame, s = pick(kind[i], s))
LOOP(table, s = one_of(kind[i], s))
LOOP(bessel, s = jn(kind[i], s))
LOOP(never_entered, if (kind[i] > 3) for (long k = 0; k < many; k++) s = s / 2 + 1)
LOOP(wide, for (long k = -kind[i]; k < kind[i]; k++) s = s / 2 + 1)

int main(void) {
  int n = hide(4000);
  long *kind = bytes(n * sizeof *kind), many = (long)hide(1) << 40;
  double *out = doubles(n);
  for (int i = 0; i < n; i++) kind[i] = i < n / 3 ? i % 4 : i == n / 3 ? -1 : i % 2 ? 0x7000000070000000 : 4 + i % 64;
  SHOW(frame(out, kind, n, many), out, n);
  SHOW(table(out, kind, n, many), out, n);
  SHOW(bessel(out, kind, n, many), out, n);
  SHOW(never_entered(out, kind, n, many), out, n);
  SHOW(wide(out, kind, n, many), out, n);
}
