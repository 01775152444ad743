// What a kernel will touch is prefetched, unless it is small and has been before.
#include <stdio.h>
#include <stdlib.h>

enum { SMALL = 100, LARGE = 1 << 18 };

__attribute__((noinline)) static void fill(int n, int *x, int k) {
  for (int i = 0; i < n; i++) x[i] = i * k;
}

__attribute__((noinline)) static void gather(int n, int *restrict x, const int *restrict table) {
  for (int i = 0; i < n; i++) x[i] = table[x[i]];
}

int main(int argc, char **argv) {
  int n = SMALL * argc, *x = calloc(LARGE, sizeof *x), *table = calloc(LARGE, sizeof *table);
  fill(n, x, 1);
  fill(n, x, 2);
  fill(n, x + n, 3);   // only the first part has been sent
  gather(3 * n, x, table); // the rest of x, and all of the table
  gather(3 * n, x, table); // the table is large
  printf("%d\n", x[argc]);
}
