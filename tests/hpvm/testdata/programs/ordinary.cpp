// Nodes that are templates, have destructors and handlers, launch graphs, and are called as functions too.
#include "graph.h"

static int alive;
struct Counted {
  Counted() { __hpvm__atomic_inc(&alive); }
  ~Counted() { __hpvm__atomic_dec(&alive); }
};

// Exceptions leave these helpers, past their destructors and a handler, for the node to catch.
static int even() {
  Counted own;
  __hpvm__barrier();
  if (ID(x) % 2) throw -1;
  if (ID(x) == 2) throw 'c';
  return (int)ID(x);
}
static int index() {
  Counted own;
  try {
    return even();
  } catch (char) {
    return 2;
  }
}
static int product(int factor) { return factor * index(); }

template <int Factor> void scale(int *cells, size_t bytes) {
  __hpvm__hint(hpvm::DEVICE);
  Counted outer;
  int step = 0;
  try {
    step = product(0) + 1;
    cells[ID(x)] += product(Factor) + step;
  } catch (int code) {
    cells[ID(x)] = code + step;
  }
  if (ID(x) == 0) {
    Counted inner;
    __hpvm__return(4, bytes, bytes, bytes, bytes);
    return;
  }
  __hpvm__return(4, bytes, bytes, bytes, bytes);
}

template <void Leaf(int *, size_t)> void row(int *cells, size_t bytes) { bind_two(__hpvm__createNodeND(1, Leaf, 4), 0, 0); }

struct Wide { long a, b, c; };
static long sum(Wide w) { return (w.a += ID(x)) + w.b + w.c; }

static void launcher(int *cells, size_t) {
  Wide w{1, 2, 3};
  PACKED { int *cells; size_t bytes; } args = {cells + 4 * (sum(w) - 6) * w.a, 4 * sizeof *cells};
  RUN(row<scale<10>>, args);
}

int main() {
  int cells[16] = {};
  PACKED { int *cells; size_t bytes; } args = {cells, sizeof cells};
  RUN(row<launcher>, args);
  for (int i = 0; i < 16; i++) CHECK(cells[i] == (i % 2 ? -1 : 10 * (i % 4) + 1));

  void (*volatile call)(int *, size_t) = scale<10>;
  call(cells, sizeof cells);
  CHECK(cells[0] == 2 && cells[2] == 21);
  row<scale<10>>(cells, sizeof cells);
  CHECK(cells[0] == 3 && cells[2] == 42);
  CHECK(alive == 0);
  puts("ok");
}
