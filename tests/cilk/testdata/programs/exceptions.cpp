// An exception that leaves a task is rethrown at the sync; of several, the first in serial order.
#include <atomic>
#include <cilk/cilk.h>
#include <cstdio>
#include <stdexcept>
#include <string>

static std::atomic<int> alive;
struct counted {
  int value;
  counted(int n) : value(n) { alive++; }
  counted(const counted &other) : value(other.value) { alive++; }
  ~counted() { alive--; }
};

static int fail_if(bool fails, int n) {
  for (volatile int i = 0; i < 200000 / (n + 1);) i = i + 1;
  if (fails)
    throw counted(n);
  return n;
}
static int use(const counted &c, int) { return fail_if(c.value % 4 == 3, c.value); }
static counted make(int n) { return fail_if(true, n); }

static void calls() {
  for (int i = 0; i < 20; i++)
    cilk_spawn use(counted(i), 0);
}
static void operands() {
  for (int i = 0; i < 3; i++)
    cilk_spawn use(counted(i), fail_if(i == 2, 20));
}
static void loop() {
  cilk_for (int i = 0; i < 100; i++) {
    counted local(i);
    try {
      fail_if(i % 2, i);
    } catch (const std::exception &) {
    } catch (const counted &) {
      if (i > 10)
        throw;
    }
  }
}
static void always() {
  cilk_for (int i = 5; i < 9; i++) throw counted(i);
}
static void nested() {
  cilk_spawn {
    counted local(1);
    cilk_spawn { throw counted(30); }
  }
  cilk_sync;
  std::puts("not reached");
}
static void child_before_parent() {
  counted local(3);
  cilk_spawn use(local, 0);
  throw counted(99);
}
static void initialiser() {
  counted never = cilk_spawn make(40);
  int neither = cilk_spawn fail_if(true, 41);
  cilk_sync;
  std::printf("%d %d\n", never.value, neither);
}
static int at_return() {
  cilk_scope {
    cilk_spawn fail_if(true, 50);
    return fail_if(false, 51);
  }
}
static void handled_here() {
  try {
    cilk_spawn fail_if(true, 60);
  } catch (const counted &c) {
    int again = cilk_spawn fail_if(false, c.value + 1);
    cilk_sync;
    throw counted(again);
  }
}

int main() {
  void (*tests[])() = {calls, operands, loop, always, nested, child_before_parent, initialiser, [] { at_return(); }, handled_here};
  for (auto test : tests) {
    try {
      test();
    } catch (const counted &c) {
      std::printf("caught %d", c.value);
    }
    std::printf(", alive %d\n", alive.load());
  }
}
