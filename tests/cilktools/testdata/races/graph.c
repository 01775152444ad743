/* The instances of a node race with each other, and a node with one that no edge orders. */
#include <hpvm.h>
#include <stddef.h>

static void scatter(int *cells, size_t bytes) {
  long i = __hpvm__getNodeInstanceID_x(__hpvm__getNode());
  cells[8 + i] = 1;
  cells[i / 2] = i; // race
}

static void left(int *cells, size_t bytes) { cells[20] = 1; } // race
static void right(int *cells, size_t bytes) { cells[21] = cells[20]; } // race

static void root(int *cells, size_t bytes) {
  void *a = __hpvm__createNodeND(1, scatter, (size_t)8), *b = __hpvm__createNodeND(0, left), *c = __hpvm__createNodeND(0, right);
  __hpvm__bindIn(a, 0, 0, 0), __hpvm__bindIn(a, 1, 1, 0);
  __hpvm__bindIn(b, 0, 0, 0), __hpvm__bindIn(b, 1, 1, 0);
  __hpvm__bindIn(c, 0, 0, 0), __hpvm__bindIn(c, 1, 1, 0);
}

int main(void) {
  static int cells[32];
  struct __attribute__((packed)) { int *cells; size_t bytes; } args = {cells, sizeof cells};
  __hpvm__init();
  __hpvm__wait(__hpvm__launch(0, root, &args));
  __hpvm__cleanup();
}
// report: in scatter
