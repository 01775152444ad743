// A loop stores pointers into a local array, through an address that is computed before it. The array has then escaped.
// check: parallel
#include <stdio.h>

enum { ROWS = 400000 };
double *rows[ROWS];

__attribute__((noinline)) void poke(void) { *rows[5] = 7; }

int main(void) {
  double cells[64], *inner = cells + 4;
  for (int i = 0; i < ROWS; i++) rows[i] = inner + (i & 15);
  cells[9] = 1;
  poke();
  printf("%g\n", cells[9]);
}
