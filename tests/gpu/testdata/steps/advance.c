// A step that has no loop of its own.
#include "steps.h"

#include <time.h>

void advance(Grid *g) {
  smooth(g->now, g->next, g->side);
  copy_back(g->now, g->next, g->side);
}

// These have no kernels, and touch nothing that one does.
int is_late(void) { return clock() < 0; }

double total(const double *a, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
