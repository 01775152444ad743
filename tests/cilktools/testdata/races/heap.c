/* Blocks are named by their allocations, freeing writes, and the library's own blocks are reused. */
#define _GNU_SOURCE
#include <cilk/cilk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int *make(size_t n) { return calloc(n, sizeof(int)); }
static volatile int sink;

static void reuse(int i) {
  char *text, *copy = strdup("some text");
  void *aligned;
  if (asprintf(&text, "%d", i) < 0 || posix_memalign(&aligned, 64, 100)) abort();
  text[0] = copy[0] = *(char *)aligned = 'x';
  free(text), free(copy), free(aligned);
  int *large = malloc(3 << 20);
  for (int j = 0; j < 3 << 18; j += 1000) large[j] = i;
  free(large);
}

int main(void) {
  int *block = make(10), *late = make(10), *large = make(1 << 20);
  cilk_spawn { block[3] = 1; } // race
  block[3] = 2; // race
  cilk_spawn free(late); // race
  sink = late[9]; // race
  cilk_spawn { large[900000] = 1; } // race
  free(large); // race
  cilk_for (int i = 0; i < 8; i++) reuse(i);
}
// report: byte 12 of a heap block of 40 bytes{{\n +}}allocated at {{\S+}}:8:{{\d+}} in make{{\n +}}called from {{\S+}}:23:
// report: write by free
