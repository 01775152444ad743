// Reducers as members, behind references, in lambdas and templates, and made by new.
#include <cilk/cilk.h>
#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "trace.h"

template <class T> void construct(void *view) { new (view) T; }
template <class T> void append(void *left, void *right) {
  T &l = *static_cast<T *>(left), &r = *static_cast<T *>(right);
  l.insert(l.end(), r.begin(), r.end());
  r.~T();
}
template <class T> using appender = T cilk_reducer(construct<T>, append<T>);

static unsigned digest(const std::string &text) {
  unsigned h = 0;
  for (char c : text) h = h * 31 + c;
  return h;
}

template <class T> class Log {
  static void clear(void *view) { *static_cast<T *>(view) = 0; }
  static void add(void *left, void *right) { *static_cast<T *>(left) += *static_cast<T *>(right); }
  using tally = T cilk_reducer(clear, add);

  int n;
  tally sum, bins[2] = {1, 2};
  appender<std::string> text;
  counter &shared;

public:
  static counter instances;

  Log(int n, counter &shared) : n(n), sum(n), text(40, 'x'), shared(shared) { instances++; }
  virtual ~Log() = default;
  tally &total() { return sum; }
  long run();
};

template <class T> counter Log<T>::instances = 0;

template <class T> long Log<T>::run() {
  cilk_for (int i = 0; i < n; i++) {
    total() += slowly(i);
    this->bins[i % 2]++, shared++;
    text.push_back('a' + i % 26);
  }
  return sum + bins[1] + digest(text);
}

struct Plain {
  counter first;
  trace order;
};

static_assert(sizeof(Plain) == sizeof(long) + sizeof(map), "a reducer is as large as its view");

static void members() {
  counter total = 0;
  cilk_for (int i = 0; i < 40; i++) {
    Log<int> local(i, total);
    auto heap = std::make_unique<Log<long>>(i + 1, total);
    std::vector<Plain> plain(2, Plain{i, {1, 2}});
    plain.push_back(plain[0]);
    cilk_for (int j = 0; j < 9; j++) plain[j % 3].first += j, note(&plain[2].order, j);
    long result = local.run() + heap->run() + plain[1].first + plain[2].order.shift;
    total += result;
  }
  printf("%ld %ld %ld\n", total, Log<int>::instances, Log<long>::instances);
}

static void walk(trace &t, unsigned id, int depth) {
  if (depth == 0)
    return note(&t, id);
  cilk_spawn walk(t, 2 * id, depth - 1);
  walk(t, 2 * id + 1, depth - 1);
}

struct Visitor {
  virtual void visit(trace &, unsigned) = 0;
};

struct Walker : Visitor {
  void visit(trace &t, unsigned id) override { walk(t, id, 3); }
};

static void inView(map &view, unsigned x) { note(&view, x); }

static void references(Visitor &&visitor) {
  trace left = {1, 0}, right = {1, 1};
  trace &same = left, *pointer = std::addressof(right);
  auto &deduced = right;
  cilk_for (int i = 0; i < N; i++) {
    inView(same, i), inView(*pointer, i), inView(deduced, i);
    map &view = *pointer;
    note(&view, 1);
    trace &either = i % 2 ? left : right;
    if (i % 50 == 0)
      visitor.visit(either, i);
  }
  printf("%u %u\n", left.shift, right.shift);
}

template <class F> void parallel(int n, F f) { cilk_for (int i = 0; i < n; i++) f(i); }
static void erased(int n, const std::function<void(int)> &f) { parallel(n, f); }

template <class R, class S> void generic(R &order, S *sum, int depth) {
  parallel(20, [&, sum](int i) { note(&order, i), *sum += i; });
  if (depth > 0)
    cilk_spawn generic(order, sum, depth - 1);
}

template <class R> void bump(R &r, int n) { cilk_for (int i = 0; i < n; i++) r += slowly(1); }

// It reads one view in all its iterations.
template <class V> long parallelSum(const V &values) {
  counter sum = 0;
  cilk_for (size_t i = 0; i < values.size(); i++) sum += slowly(values[i]);
  return sum;
}

static void lambdas() {
  trace order = {1, 0};
  counter sum = 0;
  appender<std::vector<int>> list;
  erased(N, [&](int i) {
    [&] { note(&order, i); }();
    list.push_back(i);
  });
  generic(order, __builtin_addressof(sum), 5);
  auto twice = [](auto &r) { cilk_for (int i = 0; i < N; i++) r += slowly(2); };
  long plain = 0;
  twice(sum), bump(sum, N), bump(plain, 1);
  printf("%u %ld %ld %ld %d\n", order.shift, sum, plain, parallelSum(list), list[N / 2]);
}

static void heap() {
  counter total = 0;
  cilk_for (int i = 0; i < 40; i++) {
    auto *one = new counter(i);
    counter *many = new counter[3]{1, 2, 3};
    appender<std::string> *texts = new appender<std::string>[2], words[2] = {"a", "b"};
    cilk_for (int j = 0; j < 9; j++) {
      *one += slowly(j), many[j % 3]++;
      texts[j % 2] += char('a' + j), texts->push_back('.');
      for (auto &word : words) word += char('0' + j);
    }
    long result = *one + many[2] + digest(texts[0]) + digest(texts[1]) + digest(words[1]);
    delete one;
    delete[] many;
    delete[] texts;
    total += result;
  }
  printf("%ld\n", total);
}

static void add(counter &c, int n) { cilk_for (int i = 0; i < n; i++) c += slowly(i); }

static void containers() {
  std::vector<counter> bins(4, 1);
  std::array<long cilk_reducer(zero, plus), 2> pair{};
  auto owned = std::make_unique<counter>(5);
  std::unique_ptr<trace> order(new trace(map{1, 0}));
  std::vector<appender<std::string>> texts(2);
  void (*thunk)(counter &, int) = [](counter &c, int n) { add(c, n); };
  cilk_for (int i = 0; i < N; i++) {
    bins[i % 4] += slowly(i), pair[i % 2]++, *owned += 2;
    texts[i % 2] += char('a' + i % 26);
    texts[0].push_back('.'), texts.back().append("!");
    note(&*order, i), order->shift++, (*order).shift += 2;
    if (i % 100 == 0)
      add(bins[0], 20), thunk(bins[1], 5);
  }
  for (auto &bin : bins) printf("%ld ", bin);
  printf("%ld %ld %u %u %u\n", pair[1], *owned + 1, digest(texts[0]), digest(texts[1]), order->shift);
}

int main() {
  members();
  references(Walker());
  lambdas();
  heap();
  containers();
}
