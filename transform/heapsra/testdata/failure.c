// Allocations that fail, wrap or end inside an element. No variable is promoted, as in a function that
// clean-up leaves out, and the program runs without LLVM's optimiser, which might remove a call.
// PASSES: heap-sra
// OPTIONS: no-cost-model
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { long a; int b, c; double d; } T;
static T *t;

static void fill(int n) {
  for (int i = 0; i < n; i++) t[i] = (T){i, 2 * i, 3 * i, 4 * i};
}

static void show(const char *what, int n) {
  printf("%s: %s", what, t ? "ok" : "null");
  for (int i = 0; t && i < n; i++) printf(" %ld,%d,%d,%g", t[i].a, t[i].b, t[i].c, t[i].d);
  printf("\n");
}

int main(void) {
  volatile size_t most = SIZE_MAX, wraps = SIZE_MAX / sizeof(T) + 4, size = sizeof(T);

  t = malloc(wraps * sizeof(T)); // REMARK: 't' split
  fill(3);
  t[3].a = 77; // the last 8 bytes of the 80
  show("wrapped", 3);

  T *larger = realloc(t, most / 2);
  printf("%d %ld\n", larger == NULL, t[3].a);
  show("kept", 3);
  t = realloc(t, 1000 * sizeof(T));
  printf("%ld\n", t[3].a);
  show("grown", 3);
  fill(1000);
  t = realloc(t, 5 * sizeof(T) + 12);
  printf("%ld %d\n", t[5].a, t[5].b);
  show("shrunk", 5);
  t = realloc(t, 0);
  free(t);

  t = malloc(most);
  show("all", 0);
  t = calloc(wraps, sizeof(T));
  show("overflow", 0);
  t = calloc(size, wraps);
  show("overflow", 0);
  t = calloc(size, 2);
  show("zeroed", 2);
  free(t);
}
