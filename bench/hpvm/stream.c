// A stream of two equal stages, each a recurrence that only one core can work on.
#include "common.h"

enum { FRAMES = 400 };

static void iterate(float x, long steps) {
  __hpvm__hint(CPU_TARGET);
  for (long i = 0; i < steps; i++) x = 3.9f * x * (1 - x);
  __hpvm__return(1, x);
}

static void root(float x, long steps) {
  void *first = __hpvm__createNodeND(0, iterate), *second = __hpvm__createNodeND(0, iterate);
  __hpvm__bindIn(first, 0, 0, 1), __hpvm__bindIn(first, 1, 1, 1), __hpvm__bindIn(second, 1, 1, 1);
  __hpvm__edge(first, second, 1, 0, 0, 1);
  __hpvm__bindOut(second, 0, 0, 1);
}

int main(int argc, char **argv) {
  float *values = ramp(FRAMES);
  PACKED { float x; long steps; } args = {0, argc > 1 ? 100 : 200000};
  long start = now_ns();
  void *stream = __hpvm__launch(1, root, &args);
  for (int i = 0; i < FRAMES; i++) {
    args.x = values[i];
    __hpvm__push(stream, &args);
  }
  for (int i = 0; i < FRAMES; i++) {
    double *result = __hpvm__pop(stream);
    values[i] = (float)*result;
    free(result);
  }
  __hpvm__wait(stream);
  report(start, values, FRAMES);
}
