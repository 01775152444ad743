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

// table_and_rows puts n of each in some memory. So tables lie between rows, as they do on the heap.
static inline double **table_and_rows(double *memory, int n) {
  double **rows = (double **)memory;
  for (volatile int j = 0; j < n; j++) rows[j] = memory + (j + 1) * n;
  return rows;
}
