// What the programs for the GPU share.
#include "../../programs/testdata/loops.h"

static inline int *indices(int count, int below) {
  int *p = ints(count);
  for (int i = 0; i < count; i++) p[i] %= below;
  return p;
}
