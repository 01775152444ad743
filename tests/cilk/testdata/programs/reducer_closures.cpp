// Closures and structs of one pointer, which are passed and returned in a register.
#include <cilk/cilk.h>
#include <cstdio>
#include <functional>

static void zero(void *view) { *static_cast<long *>(view) = 0; }
static void plus(void *left, void *right) { *static_cast<long *>(left) += *static_cast<long *>(right); }
typedef long cilk_reducer(zero, plus) counter;

template <class F> void each(F f) { cilk_for (int i = 0; i < 2000; i++) f(i); }
template <class F> F same(F f) { return f; }
static auto adder(counter &sum) { return [&sum](int i) { sum += i; }; }

struct Handle {
  counter &sum;
  void operator()(int i) const { sum += i; }
};

int main() {
  counter sum = 0;
  auto add = [&](int i) { sum += i; };
  each(add);
  each(same(add));
  each(adder(sum));
  each([add](int i) { add(i); });
  each([&](auto i) { [&] { sum += i; }(); });
  each(std::function<void(int)>(add));
  each(Handle{sum});
  cilk_for (int i = 0; i < 4; i++) each(same(add));
  std::printf("%ld\n", sum);
}
