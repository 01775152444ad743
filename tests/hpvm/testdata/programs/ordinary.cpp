// Nodes that are templates, have destructors and handlers, launch graphs, and are called as functions too.
#include "graph.h"

#include <stdexcept>
#include <string>
#include <vector>

static int at(const std::vector<int> &v, size_t i) { return v.at(i) + (int)ID(y); }

template <int Factor> void scale(int *cells, size_t bytes) {
  __hpvm__hint(hpvm::DEVICE);
  std::vector<int> own(3, Factor);
  std::string text = std::to_string(ID(x));
  __hpvm__barrier();
  try {
    if (ID(x) % 2) throw std::range_error("odd");
    cells[ID(x)] += at(own, 1) * std::stoi(text) + 1;
  } catch (const std::range_error &) {
    cells[ID(x)] = -1;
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
  puts("ok");
}
