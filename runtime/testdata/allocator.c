// The runtime never calls an allocator that the program has replaced.
#include "spawn.h"

#include <string.h>

static size_t calls, used;
static alignas(16) char heap[1 << 20];

void *malloc(size_t size) {
  calls++;
  CHECK(size < sizeof heap - used);
  return heap + (used += (size + 15) / 16 * 16) - (size + 15) / 16 * 16;
}

void *calloc(size_t count, size_t size) {
  void *volatile block = malloc(count * size);
  return block;
}

void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
void free(void *block) { (void)block, calls++; }

int main(void) {
  size_t before = *(volatile size_t *)&calls;
  enum { ROWS = 5000 };
  char *marks = weft_rt_scratch(ROWS);
  memset(marks, 0, ROWS);
  parallel_for(mark, marks, ROWS, 0);
  static char *rows[ROWS];
  for (int i = 0; i < ROWS; i++) rows[i] = marks + i * 7 % ROWS;
  CHECK(weft_rt_apart(&(struct weft_span){(char *)rows, sizeof *rows, ROWS, 0, 1, true}, 1));
  CHECK(marks[0] == 1 && marks[ROWS - 1] == 1 && !reserve(8));
  weft_rt_release(marks);
  CHECK(*(volatile size_t *)&calls == before);
}
