// Memory of every size, from allocation nodes, wrapped ones, replicated leaves and loops.
#include "graph.h"

static void allocate(size_t n) {
  __hpvm__hint(GPU_TARGET);
  __hpvm__return(2, __hpvm__malloc((long)(n * sizeof(int))), n * sizeof(int));
}

static void wrapped(size_t n) {
  void *leaf = __hpvm__createNodeND(0, allocate);
  __hpvm__bindIn(leaf, 0, 0, 0);
  __hpvm__bindOut(leaf, 0, 0, 0), __hpvm__bindOut(leaf, 1, 1, 0);
}

static void reverse(int *scratch, size_t bytes, int *wrong, size_t wrong_bytes) {
  __hpvm__hint(GPU_TARGET);
  long block = __hpvm__getNodeInstanceID_x(parent()), opposite = COUNT(x) - 1 - ID(x);
  scratch[ID(x)] = (int)(block + ID(x));
  __hpvm__barrier();
  if (scratch[opposite] != block + opposite) __hpvm__atomic_add(wrong, 1);
  if (ID(x) == 0) __hpvm__atomic_sub(wrong, 1);
}

#define BLOCKS(name, allocator)                                                           \
  static void name##_block(int *wrong, size_t bytes, size_t n) {                          \
    void *user = __hpvm__createNodeND(1, reverse, n), *memory = __hpvm__createNodeND(0, allocator); \
    __hpvm__bindIn(memory, 2, 0, 0);                                                      \
    __hpvm__edge(memory, user, 1, 0, 0, 0), __hpvm__edge(memory, user, 1, 1, 1, 0);       \
    bind_two(user, 0, 2);                                                                 \
  }                                                                                       \
  static void name(int *wrong, size_t bytes, size_t n) {                                  \
    void *blocks = __hpvm__createNodeND(1, name##_block, 3);                              \
    bind_two(blocks, 0, 0), __hpvm__bindIn(blocks, 2, 2, 0);                              \
  }
BLOCKS(direct, allocate)
BLOCKS(indirect, wrapped)

struct link { struct link *next; long value; };

static void build(void) {
  struct link *list = NULL;
  for (long i = 0; i <= ID(x); i++) {
    struct link *head = __hpvm__malloc(sizeof *head);
    *head = (struct link){list, i}, list = head;
  }
  __hpvm__return(1, list);
}

static void total(struct link *list, long *sums, size_t bytes) {
  for (; list; list = list->next) sums[ID(x)] += list->value;
}

static void lists(long *sums, size_t bytes) {
  void *first = __hpvm__createNodeND(1, build, 50), *second = __hpvm__createNodeND(1, total, 50);
  __hpvm__edge(first, second, 0, 0, 0, 0);
  bind_two(second, 0, 1);
}

int main(void) {
  static const size_t sizes[] = {1, 2048, 2049, 9 << 18}; // the last is more than a stack holds
  for (int i = 0; i < 4; i++) {
    int wrong = 0;
    PACKED { int *wrong; size_t bytes, n; } args = {&wrong, sizeof wrong, sizes[i]};
    RUN(direct, args);
    RUN(indirect, args);
    CHECK(wrong == -6);
  }

  long sums[50] = {0};
  PACKED { long *sums; size_t bytes; } args = {sums, sizeof sums};
  RUN(lists, args);
  for (long i = 0; i < 50; i++) CHECK(sums[i] == i * (i + 1) / 2);

  PACKED { size_t n; int *memory; size_t bytes; } result = {100, NULL, 0};
  RUN(wrapped, result);
  CHECK(result.bytes == 400);
  result.memory[99] = 1;
  free(result.memory);
  puts("ok");
}
