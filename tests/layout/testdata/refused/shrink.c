// The linker leads realloc to an allocator that refuses every other request.
#include <stdio.h>
#include <stdlib.h>

void *__real_realloc(void *, size_t);

void *__wrap_realloc(void *old, size_t bytes) {
  static int calls;
  return calls++ % 2 ? __real_realloc(old, bytes) : NULL;
}

typedef struct { long id; char tag; double mass; short age; } Item;

int main(void) {
  volatile int first = 1000;
  int n = first;
  Item *items = malloc(n * sizeof *items);
  for (int i = 0; i < n; i++) items[i] = (Item){7L * i, (char)i, i / 3.0, (short)(i * i)};
  for (int round = 0; round < 6; round++) {
    int fewer = round < 2 ? n - 1 : n / 3;
    Item *smaller = realloc(items, fewer * sizeof *items);
    if (smaller) items = smaller, n = fewer;
    unsigned long hash = 0;
    for (int i = 0; i < n; i++) hash = hash * 31 + items[i].id + items[i].tag + (long)(items[i].mass * 3) + items[i].age;
    printf("%d %lx\n", n, hash);
  }
  free(items);
}
