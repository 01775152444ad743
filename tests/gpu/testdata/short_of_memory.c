// The device has room for `wide` and `index`, but then not for the twin that a kernel which writes `index` needs.
#include "gpu.h"

KERNEL static void fill(float *wide, int n) {
  for (int i = 0; i < n; i++) wide[i] = i;
}

KERNEL static void move(int *index, int n) {
  for (int i = 0; i < n; i++)
    if (index[i] < n) index[i] += n;
}

KERNEL static void gather(float *restrict to, const float *from, const int *index, int n) {
  for (int i = 0; i < n; i++) to[i] += from[index[i]];
}

int main(void) {
  int n = hide(1024), *index = indices(n, n);
  float *wide = floats(16 * n), *from = floats(2 * n), *to = floats(n);
  for (int t = hide(2); t > 0; t--) fill(wide, 16 * n), move(index, n), gather(to, from, index, n);
  show("gathered", to, n * sizeof *to);
}
