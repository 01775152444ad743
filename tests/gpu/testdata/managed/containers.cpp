// The memory of new and of std::vector is managed, whatever its alignment, and behaves as the library's does.
#include <cstdint>
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

struct alignas(512) Cell {
  double value;
};

struct Grid {
  std::vector<std::vector<float>> rows;
  Grid(int height, int width) : rows(height, std::vector<float>(width, 1)) {}
};

__attribute__((noinline)) static void scale(Grid &g, int height, int width, const int *by) {
  for (int i = 0; i < height; i++)
    for (int j = 0; j < width; j++) g.rows[i][j] *= by[j] + i;
}

static void give_up() {
  puts("the handler ran");
  std::set_new_handler(nullptr);
}

__attribute__((noinline)) static void try_size(size_t n) try {
  std::unique_ptr<long[]> numbers(new long[n]);
  long *p = numbers.get();
  for (size_t i = 0; i < n; i++) p[i] = i * i;
  printf("%ld\n", p[n / 2]);
} catch (std::bad_alloc &) {
  puts("bad_alloc");
}

int main(int argc, char **) {
  const int n = 300 * argc;
  std::vector<int> order;
  for (int i = 0; i < n; i++) order.push_back(i * 7 % n);
  std::vector<double> x(n), y(n);
  for (int i = 0; i < n; i++) x[i] = i * 0.25;
  for (int i = 0; i < n; i++) y[i] = x[order[i]] * 3;
  Cell *cells = new Cell[n];
  for (int i = 0; i < n; i++) cells[i].value = y[i] + 1;
  printf("%g %g %d\n", y[n / 3], cells[n / 7].value, int(reinterpret_cast<uintptr_t>(cells) % alignof(Cell)));
  delete[] cells;

  Grid g(20, n);
  scale(g, 20, n, order.data());
  printf("%g\n", g.rows[11][n / 9]);

  std::set_new_handler(give_up);
  try_size(n);
  try_size(size_t(argc) << 58);
}
