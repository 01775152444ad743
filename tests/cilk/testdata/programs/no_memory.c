// A spawn whose temporaries find no room on the heap runs all the same.
#include <cilk/cilk.h>
#include <stdio.h>
#include <stdlib.h>

void *aligned_alloc(size_t align, size_t size) {
  void *memory;
  return size >= 4000 && size < 4096 || posix_memalign(&memory, align, size) ? NULL : memory;
}

static int last(const volatile int *row) {
  for (volatile int i = 0; i < 200000; i++) {}
  return row[999];
}

int main(void) {
  int seen[8];
  for (int i = 0; i < 8; i++) seen[i] = cilk_spawn last((int[1000]){[999] = i});
  cilk_sync;
  for (int i = 0; i < 8; i++) printf("%d\n", seen[i]);
}
