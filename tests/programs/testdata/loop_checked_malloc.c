// An iteration allocates its own buffers, and ends the program if it gets none.
// check: parallel costs
#include "show.h"
#include <stdlib.h>

static double smooth(const double *x, size_t n, int rounds) {
  double *old = malloc(n * sizeof *old), *new = malloc(n * sizeof *new);
  if (!old || !new) {
    printf("no memory for %zu\n", n);
    exit(0);
  }
  for (size_t i = 0; i < n; i++) old[i] = new[i] = x[i];
  for (int r = 0; r < rounds; r++) {
    for (size_t i = 1; i + 1 < n; i++) new[i] = (new[i - 1] + old[i + 1]) / 2;
    double *swap = old;
    old = new, new = swap;
  }
  double middle = old[n / 2];
  free(old);
  free(new);
  return middle;
}

APART void each_row(double *y, const double *x, int rows, size_t n) {
  for (int i = 0; i < rows; i++) y[i] = smooth(x + i, n, 5); // remark: room for its temporaries
}

APART void keeps_them(double **kept, int rows, size_t n) {
  for (int i = 0; i < rows; i++) { // missed: weft-parallelize
    double *row = malloc(n * sizeof *row);
    if (!row) abort();
    for (size_t j = 0; j < n; j++) row[j] = i + j;
    kept[i] = row;
  }
}

int main(int argc, char **argv) {
  (void)argv;
  static double x[2000], y[500], *kept[50];
  for (int i = 0; i < 2000; i++) x[i] = i * 37 % 101;
  each_row(y, x, 500, 1000 + argc);
  SHOW(y);
  keeps_them(kept, 50, 100 + argc);
  show("kept", kept[49], 100 * sizeof **kept);
  each_row(y, x, 500, (size_t)argc << 57);
  puts("not reached");
}
