// What kernels in C++ have besides harness.h: their containers, and how those are filled and hashed.
#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "harness.h"

#define restrict __restrict

// Operands of one type go straight to the library's functions.
using std::max, std::min;
template <class A, class B> using Mixed = std::enable_if_t<!std::is_same_v<A, B>, std::common_type_t<A, B>>;
template <class A, class B> Mixed<A, B> min(A a, B b) { return std::min<Mixed<A, B>>(a, b); }
template <class A, class B> Mixed<A, B> max(A a, B b) { return std::max<Mixed<A, B>>(a, b); }
#undef MIN
#undef MAX
#define MIN min
#define MAX max

// A failure says where it happened, so that the first can be told from a later one.
struct Failure : std::exception {
  char place[3];
  explicit Failure(long where) : place{char(1 + where % 100), char(1 + where / 100 % 100), 0} {}
  const char *what() const noexcept override { return place; }
};
#define fail(where) throw Failure(where)

template <class T> using Rows = std::vector<std::vector<T>>;

template <class T> struct Grid {
  std::vector<T> cells;
  size_t rows = 0, columns = 0;

  T &operator()(size_t i, size_t j) { return cells[i * columns + j]; }
  T &at(size_t i, size_t j) {
    if (i >= rows || j >= columns) fail(i * 100 + j);
    return (*this)(i, j);
  }
};

// The rest is not under test, and would only take time to optimise.
#define UNOPTIMISED __attribute__((optnone, noinline))

template <class T> constexpr int elements_in = std::is_class_v<T> ? 2 : 1;

template <class T> UNOPTIMISED void make(std::vector<T> &v, int length) {
  v = std::vector<T>(length);
  fill(v.data(), length * elements_in<T>);
}

// In some runs, a container that is checked gets too little room.
UNOPTIMISED inline int room(bool checked, int enough, int too_little) {
  return checked && draw(0, 5) == 0 ? draw(0, too_little) : enough;
}

template <class T> UNOPTIMISED void prepare(std::vector<T> &v, bool checked) {
  make(v, room(checked, 2 * DIM * DIM / elements_in<T>, draw(0, 1) ? in.n : in.n * in.m));
}

template <class T> UNOPTIMISED void prepare(Grid<T> &grid, bool checked) {
  grid.rows = room(checked, in.width, in.n), grid.columns = room(checked, in.width, in.width);
  make(grid.cells, grid.rows * grid.columns);
}

template <class T> UNOPTIMISED void prepare(Rows<T> &rows, bool checked) {
  rows = Rows<T>(in.width);
  for (auto &row : rows) make(row, in.width + draw(0, 3));
  for (int times = 0; times < 2; times++) make(rows[draw(0, in.n)], room(checked, in.width, in.m));
}

template <class T> UNOPTIMISED void prepare(std::vector<Rows<T>> &planes, bool checked) {
  planes = std::vector<Rows<T>>(2);
  for (auto &plane : planes) prepare(plane, checked);
}

template <class T> UNOPTIMISED void absorb_all(const std::vector<T> &v) { absorb(v.data(), v.size() * elements_in<T>); }
template <class T> UNOPTIMISED void absorb_all(const Grid<T> &grid) { absorb_all(grid.cells); }
template <class T> UNOPTIMISED void absorb_all(const Rows<T> &rows) {
  for (auto &row : rows) absorb_all(row);
}

// Kept is a vector that is hashed as it dies.
template <class T> struct Kept : std::vector<T> {
  ~Kept() { absorb_all(*this); }
};
