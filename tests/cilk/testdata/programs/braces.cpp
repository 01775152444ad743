// Braces and angle brackets that look like something else to a parser that knows no types.
#include <cilk/cilk.h>
#include <cstdio>

static int hits[8];
#define HIT cilk_for (int &hit : hits) hit++

struct pair { int x, y; };
static int add(pair p) { return p.x + p.y; }
static int add(int n, pair p) { return n + add(p); }

template <class T> struct box;
template <class R, class A> struct box<R(A)> {
  void run() { HIT; }
};
template <class T> struct box<T[]> : box<void(T)> {
  void again() { HIT; }
};
template <class A, class B> struct cell { static int value; };
template <class A, class B> int cell<A, B>::value;
auto nothing = []() -> const struct pair * { HIT; return nullptr; };

template <class T> void zero(void *view) { *static_cast<T *>(view) = 0; }
template <class T> void plus(void *left, void *right) { *static_cast<T *>(left) += *static_cast<T *>(right); }
template <class T> T total() {
  T cilk_reducer(zero<T>, plus<T>) sum = 0;
  cilk_for (int i = 0; i < add({4, 4}); i++) sum += hits[i];
  return add(add({}), {sum, 1});
}

int main() {
  box<int[]> b;
  b.run(), b.again(), nothing();
  ({ if (hits[0]) { HIT; } });
  cell<int, char>::value = cilk_spawn add({1, 2});
  cilk_sync;
  std::printf("%d %d\n", cell<int, char>::value, total<int>());
}
