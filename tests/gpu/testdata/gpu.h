// What the programs for the GPU share.
#include "../../programs/testdata/loops.h"

static inline int *indices(int count, int below) {
  int *p = ints(count);
  for (int i = 0; i < count; i++) p[i] %= below;
  return p;
}

static inline float *floats(int count) {
  float *p = (float *)bytes(count * sizeof *p);
  for (int i = 0; i < count; i++) p[i] = next_random() % 1000 / 8.0f;
  return p;
}
