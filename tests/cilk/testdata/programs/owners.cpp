// A task gets the parent's target, and what it borrows outlives it.
#include <cilk/cilk.h>
#include <cstdio>

static int slow(int n) {
  for (volatile int i = 0; i < 60000;) i = i + 1;
  return n;
}

struct slice { int size; const int *data; };
struct handle { const int *data; };
struct owner {
  volatile int alive = 1;
  ~owner() { alive = 0; }
  slice all() const { return {1, const_cast<const int *>(&alive)}; }
  handle one() const { return {const_cast<const int *>(&alive)}; }
};
static int first(slice s) { return slow(0) + *static_cast<const volatile int *>(s.data); }
static int only(handle h) { return first({1, h.data}); }

static thread_local int mine;
static int one = 1;
static thread_local int constructed = one;

static int thread_locals(int n) {
  mine = cilk_spawn slow(n);
  constructed = cilk_spawn slow(n);
  slow(0), slow(0), slow(0);
  cilk_sync;
  return mine == n && constructed == n;
}

static int borrowed() {
  int seen, again;
  {
    owner o;
    slice s = o.all();
    seen = cilk_spawn first(s);
  }
  {
    owner o;
    handle h = o.one();
    again = cilk_spawn only(h);
  }
  slow(0), slow(0);
  cilk_sync;
  return seen && again;
}

static int caught() {
  int seen = 0;
  try {
    throw owner();
  } catch (const owner &o) {
    seen = cilk_spawn first(o.all());
  }
  slow(0), slow(0);
  cilk_sync;
  return seen;
}

int main() {
  int right[3] = {};
  for (int i = 0; i < 100; i++)
    right[0] += thread_locals(i), right[1] += borrowed(), right[2] += caught();
  std::printf("%d %d %d\n", right[0], right[1], right[2]);
}
