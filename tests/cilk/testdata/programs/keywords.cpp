// The keywords in templates, lambdas and members, with overloads, temporaries and iterators.
#include <algorithm>
#include <array>
#include <cilk/cilk.h>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace {
int slow(int n) noexcept {
  for (volatile int i = 0; i < 20000;) i = i + 1;
  return n;
}
int length(int n, int extra = 1) { return slow(n) + extra; }
int length(const std::string &s) { return slow(0) + int(s.size()) + s[0]; }
int consume(std::unique_ptr<int> p) { return slow(*p); }
std::string repeat(int n) { return std::string(slow(n), 'x'); }
struct odd { int x, y, z; };
odd triple(int n) { return {n, n + 1, slow(n + 2)}; }
template <class A, class B> A first(A a, B) { return a; }

void zero(void *view) { *static_cast<long *>(view) = 0; }
void plus(void *left, void *right) { *static_cast<long *>(left) += *static_cast<long *>(right); }
long cilk_reducer(zero, plus) total;
} // namespace

template <class It> void merge_sort(It from, It to) {
  if (to - from < 2)
    return;
  It middle = from + (to - from) / 2;
  cilk_scope {
    cilk_spawn merge_sort(from, middle);
    merge_sort(middle, to);
  }
  std::inplace_merge(from, middle, to);
}

template <class T = int> struct table {
  std::vector<T> cells;
  int size;
  explicit table(int n) : cells(n), size{n} {
    cilk_for (auto it = cells.begin(); it != cells.end(); ++it) *it = T(it - cells.begin()) * 37 % 101;
  }
  virtual ~table() = default;
  virtual T sum(int from, int to) const {
    if (to - from == 1)
      return cells[from];
    auto left = cilk_spawn this->sum(from, (from + to) / 2);
    T right = sum((from + to) / 2, to);
    cilk_sync;
    return left + right;
  }
  auto operator()(int i) const -> T { return cells[i]; }
};

static int last_words(int &seen) {
  std::vector<int> owned(100, 3);
  cilk_spawn [&] { seen = slow(0) + owned[99]; }();
  return slow(1);
}

int main() {
  table<> t(200);
  std::vector<int> out(60);
  for (int i = 0; i < 20; i++) {
    out[i] = cilk_spawn length(std::string(i + 1, char('a' + i)));
    out[20 + i] = cilk_spawn consume(std::make_unique<int>(i));
    cilk_spawn [&out, i] { out[40 + i] = length(i); }();
  }
  std::string text = cilk_spawn repeat(40), more;
  more = cilk_spawn repeat(3);
  odd o = cilk_spawn triple(4);
  auto a = cilk_spawn first<int, char>(1, 'c'), b = cilk_spawn t(7);
  cilk_sync;
  std::printf("%zu %s %d %d %d %d\n", text.size(), more.c_str(), o.z, a, b, t.sum(0, t.size));

  merge_sort(t.cells.begin(), t.cells.end());
  auto add_all = [&](const auto &range) mutable -> void { cilk_for (const auto &x : range) total += x; };
  int plain[] = {1, 2, 3};
  add_all(out), add_all(plain), add_all(std::array<int, 0>{});
  cilk_for (auto it = t.cells.rbegin(); it < t.cells.rend(); it += 2) total += *it;
  cilk_for (std::size_t i{0}; i < std::min<std::size_t>(out.size(), 50); ++i) total += out[i] * i;
  int seen = 0;
  last_words(seen);
  std::printf("%ld %d %d %s\n", total, t.cells[150], seen, R"x(cilk_spawn )" _Cilk_sync {)x");
}
