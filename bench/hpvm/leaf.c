// A polynomial on each element, by a replicated leaf or, with CILK, by a cilk_for.
#include "common.h"

static inline float step(float x, float y) { return ((((0.1f * x + 0.2f) * x + 0.3f) * x + 0.4f) * x + y) / 2; }

#ifdef CILK
#include <cilk/cilk.h>

__attribute__((noinline)) static void sweep(float *x, float *y, size_t n) {
  cilk_for (size_t i = 0; i < n; i++) y[i] = step(x[i], y[i]);
}

#else

static void element(float *x, size_t x_bytes, float *y, size_t y_bytes) {
  __hpvm__hint(CPU_TARGET);
  long i = index_x();
  y[i] = step(x[i], y[i]);
}

static void root(float *x, size_t x_bytes, float *y, size_t y_bytes, size_t n) {
  void *leaf = __hpvm__createNodeND(1, element, n);
  __hpvm__bindIn(leaf, 0, 0, 0), __hpvm__bindIn(leaf, 1, 1, 0);
  __hpvm__bindIn(leaf, 2, 2, 0), __hpvm__bindIn(leaf, 3, 3, 0);
}

__attribute__((noinline)) static void sweep(float *x, float *y, size_t n) {
  PACKED { float *x; size_t x_bytes; float *y; size_t y_bytes, n; } args = {x, n * sizeof *x, y, n * sizeof *y, n};
  __hpvm__wait(__hpvm__launch(0, root, &args));
}

#endif

int main(int argc, char **argv) {
  size_t n = argc > 1 ? 1000 : 1 << 18;
  float *x = ramp(n), *y = ramp(n);
  long start = now_ns();
  for (int i = 0; i < 4000; i++) sweep(x, y, n);
  report(start, y, n);
}
