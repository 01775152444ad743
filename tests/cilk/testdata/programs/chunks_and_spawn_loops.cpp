// Reducers that a chunk reaches through members and pointers, and loops of spawns that throw.
#include <cilk/cilk.h>
#include <cstdio>
#include <vector>
#define APART __attribute__((noinline)) static

static void zero(void *view) { *static_cast<long *>(view) = 0; }
static void plus(void *left, void *right) { *static_cast<long *>(left) += *static_cast<long *>(right); }
typedef long cilk_reducer(zero, plus) Sum;

struct Tally {
  Sum all = 1, odd = 2;
  __attribute__((noinline)) void add(const std::vector<long> &values) {
    cilk_for (long x : values) {
      all += x;
      if (x & 1) odd++;
    }
  }
};

APART void both(Sum &x, Sum &y, const long *values, long n) {
  cilk_for (long i = 0; i < n; i++) x += values[i], y += 2 * values[i];
}
APART void sometimes(Sum *x, Sum *y, const long *values, long n, long least) {
  cilk_for (long i = 0; i < n; i++) {
    if (values[i] % 1000 >= least) *x += values[i];
    if (values[i] % 7 == least) *y += i;
  }
}

APART void check(int i, int bad) {
  if (i >= bad && i % 3 == 0) throw i;
}
APART int first_thrown(int n, int bad) {
  try {
    cilk_spawn check(0, 1);
    for (int i = 0; i < n; i++) cilk_spawn check(i, bad);
    cilk_sync;
    int i = n;
    do cilk_spawn check(i, bad);
    while (++i < 2 * n);
    cilk_sync;
  } catch (int i) {
    return i;
  }
  return -1;
}

int main() {
  for (long n : {0, 1, 50, 40000}) {
    std::vector<long> values(n);
    for (long i = 0; i < n; i++) values[i] = i * 2654435761u >> 9;
    Tally t;
    t.add(values);
    both(t.all, t.odd, values.data(), n);
    both(t.all, t.all, values.data(), n);
    sometimes(__builtin_addressof(t.all), __builtin_addressof(t.odd), values.data(), n, 3);
    sometimes(__builtin_addressof(t.odd), __builtin_addressof(t.odd), values.data(), n, 5);
    sometimes(__builtin_addressof(t.all), nullptr, values.data(), n, 990);
    sometimes(nullptr, nullptr, values.data(), n, 1000);
    std::printf("%ld %ld", +t.all, +t.odd);
    for (int bad : {0, 40, 70, 1000}) std::printf(" %d", first_thrown(n % 101, bad));
    std::puts("");
  }
}
