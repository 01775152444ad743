// Three levels of grids, empty ones, the last instance's outputs, and several roots.
#include "graph.h"

static void mark(int *cells, size_t bytes) {
  __hpvm__hint(GPU_TARGET);
  __hpvm__attributes(1, cells, 1, cells);
  void *top = parent();
  long block = __hpvm__getNodeInstanceID_y(top) * __hpvm__getNumNodeInstances_x(top) + __hpvm__getNodeInstanceID_x(top);
  long own = (ID(z) * COUNT(y) + ID(y)) * COUNT(x) + ID(x);
  long i = block * COUNT(x) * COUNT(y) * COUNT(z) + own;
  cells[i] += 1 + (int)__hpvm__getNodeInstanceID_x(__hpvm__getParentNode(top)) * 100 + (int)__hpvm__getNumNodeInstances_x(top) * 10;
  __hpvm__return(2, i, bytes);
}

static void middle(int *cells, size_t bytes, size_t n) {
  void *leaf = __hpvm__createNodeND(3, mark, n, 3, n / 2);
  bind_two(leaf, 0, 0);
  __hpvm__bindOut(leaf, 0, 1, 0);
  __hpvm__bindOut(leaf, 1, 0, 0);
}

#define WRAP(name, ...)                                  \
  static void name(int *cells, size_t bytes, size_t n) { \
    void *child = __hpvm__createNodeND(__VA_ARGS__);     \
    bind_two(child, 0, 0);                               \
    __hpvm__bindIn(child, 2, 2, 0);                      \
    __hpvm__bindOut(child, 0, 0, 0);                     \
    __hpvm__bindOut(child, 1, 1, 0);                     \
  }
WRAP(block, 0, middle)
WRAP(root, 2, middle, (size_t)5, n)
WRAP(single, 0, block)
WRAP(never, 1, middle, 0)

static void lone(long x) { __hpvm__return(1, x + COUNT(z) + ID(y) + __hpvm__getNumNodeInstances_x(parent())); }

static void atomics(int *cells, size_t bytes) {
  int i = (int)ID(x);
  __hpvm__atomic_add(&cells[0], i), __hpvm__atomic_sub(&cells[1], i);
  __hpvm__atomic_min(&cells[2], -i), __hpvm__atomic_max(&cells[3], i - 5);
  __hpvm__atomic_or(&cells[4], 1 << i % 9), __hpvm__atomic_and(&cells[5], ~(1 << i % 9));
  __hpvm__atomic_xor(&cells[6], i), __hpvm__atomic_add(&cells[7], __hpvm__atomic_xchg(&cells[8], i));
  __hpvm__atomic_inc(&cells[9]), __hpvm__atomic_dec(&cells[10]);
}

static void atomics_root(int *cells, size_t bytes) { bind_two(__hpvm__createNodeND(1, atomics, 30001), 0, 0); }

int main(void) {
  static int cells[5 * 6 * 6 * 3 * 3 + 1];
  for (size_t n = 0; n <= 6; n++) {
    __hpvm__init();
    PACKED { int *cells; size_t bytes, n, same_bytes; long last; } args = {cells, sizeof cells, n, 0, -1};
    long count = (long)(5 * n * n * 3 * (n / 2));
    RUN(root, args);
    for (long i = 0; i < count; i++) CHECK(cells[i] == 1 + 10 * 5), cells[i] = 0;
    CHECK(cells[count] == 0 && args.same_bytes == sizeof cells && (count == 0 || args.last == count - 1));
    RUN(never, args);
    CHECK(cells[0] == 0);
    RUN(single, args);
    for (size_t i = 0; i < n * 3 * (n / 2); i++) CHECK(cells[i] == 11), cells[i] = 0;
    __hpvm__cleanup();
  }

  PACKED { long x, y; } pair = {40, 0};
  RUN(lone, pair);
  CHECK(pair.y == 42);
  long only_input = 1; // a struct without room for the outputs gets none
  RUN(lone, only_input);
  CHECK(only_input == 1);

  int table[11] = {[5] = -1};
  PACKED { int *cells; size_t bytes; } args = {table, sizeof table};
  RUN(atomics_root, args);
  int sum = 30000 / 2 * 30001;
  CHECK(table[0] == sum && table[1] == -sum && table[2] == -30000 && table[3] == 29995 && table[4] == 511 && table[5] == ~511);
  CHECK(table[6] == 30000 && table[7] + table[8] == sum && table[9] == 30001 && table[10] == -30001);
  puts("ok");
}
