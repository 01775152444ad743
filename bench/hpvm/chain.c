// Three element-wise stages on large arrays, joined by one-to-one edges.
#include "common.h"

static void scale(float *in, size_t bytes) {
  __hpvm__hint(CPU_TARGET);
  __hpvm__return(1, in[index_x()] * 1.5f);
}

static void square(float x) {
  __hpvm__hint(CPU_TARGET);
  __hpvm__return(1, x * x);
}

static void blend(float *out, size_t bytes, float x) {
  __hpvm__hint(CPU_TARGET);
  out[index_x()] = (out[index_x()] + x) / 2;
}

static void root(float *in, size_t in_bytes, float *out, size_t out_bytes, size_t n) {
  void *first = __hpvm__createNodeND(1, scale, n), *second = __hpvm__createNodeND(1, square, n);
  void *third = __hpvm__createNodeND(1, blend, n);
  __hpvm__bindIn(first, 0, 0, 0), __hpvm__bindIn(first, 1, 1, 0);
  __hpvm__bindIn(third, 2, 0, 0), __hpvm__bindIn(third, 3, 1, 0);
  __hpvm__edge(first, second, 0, 0, 0, 0);
  __hpvm__edge(second, third, 0, 0, 2, 0);
}

int main(int argc, char **argv) {
  size_t n = argc > 1 ? 10000 : 1 << 24;
  float *in = ramp(n), *out = ramp(n);
  PACKED { float *in; size_t in_bytes; float *out; size_t out_bytes, n; } args = {in, n * sizeof *in, out, n * sizeof *out, n};
  long start = now_ns();
  for (int i = 0; i < 5; i++) __hpvm__wait(__hpvm__launch(0, root, &args));
  report(start, out, n);
}
