// Edges of both kinds, in graphs that fuse wholly, in part and not at all.
#include "graph.h"

static long here(void) { return ID(y) * COUNT(x) + ID(x); }

static void source(long seed) {
  long i = here();
  float half = (float)i / 2;
  char low = (char)(i % 100);
  if (i % 3 == 0) __hpvm__return(3, seed - i, half, low);
  __hpvm__return(3, seed + i, half, low);
}
static long sourced(long i) { return i % 3 == 0 ? 7 - i : 7 + i; }

static void twice(long x) { __hpvm__return(1, 2 * x); }
static void twice_on_gpu(long x) { __hpvm__hint(GPU_TARGET), __hpvm__return(1, 2 * x); }
static void twice_inside(long x) {
  void *leaf = __hpvm__createNodeND(0, twice);
  __hpvm__bindIn(leaf, 0, 0, 0);
  __hpvm__bindOut(leaf, 0, 0, 0);
}

static void sink(long *out, size_t bytes, long left, long right, float half, char low) {
  out[here()] = left * 1000 + right + (long)(half * 2) + low;
  __hpvm__return(1, here());
}

// The children are made against the direction of the edges.
#define DIAMOND(name, right_node, all_to_all)                                                                    \
  static void name(long *out, size_t bytes, long seed, size_t n) {                                               \
    void *last = __hpvm__createNodeND(2, sink, n + 1, 3), *left = __hpvm__createNodeND(2, twice, n + 1, 3);      \
    void *right = __hpvm__createNodeND(2, right_node, n + 1, 3), *first = __hpvm__createNodeND(2, source, n + 1, 3); \
    __hpvm__bindOut(last, 0, 0, 0), __hpvm__bindOut(left, 0, 1, 0);                                              \
    bind_two(last, 0, 0);                                                                                        \
    __hpvm__bindIn(first, 2, 0, 0);                                                                              \
    __hpvm__edge(first, left, 0, 0, 0, 0), __hpvm__edge(first, right, all_to_all, 0, 0, 0);                      \
    __hpvm__edge(left, last, 0, 0, 2, 0), __hpvm__edge(right, last, 0, 0, 3, 0);                                 \
    __hpvm__edge(first, last, 0, 1, 4, 0), __hpvm__edge(first, last, 0, 2, 5, 0);                                \
  }
DIAMOND(fused, twice, 0)
DIAMOND(other_hint, twice_on_gpu, 0)
DIAMOND(internal, twice_inside, 0)
DIAMOND(broadcast, twice, 1)

// An all-to-all edge is a barrier, even beside a one-to-one edge. Two such chains run side by side.
static void fill(long *out, size_t bytes) { out[ID(x)] = ID(x), __hpvm__return(2, ID(x), bytes); }
static void mirror(long *out, size_t bytes, long i) { out[COUNT(x) + i] = out[COUNT(x) - 1 - i]; }
static void chain(unsigned port, size_t n) {
  void *first = __hpvm__createNodeND(1, fill, n), *second = __hpvm__createNodeND(1, mirror, n);
  bind_two(first, port, 0);
  __hpvm__bindIn(second, port, 0, 0);
  __hpvm__edge(first, second, 1, 1, 1, 0), __hpvm__edge(first, second, 0, 0, 2, 0);
}
static void chains(long *a, size_t a_bytes, long *b, size_t b_bytes, size_t n) { chain(0, n), chain(2, n); }

// No series or parallel composition gives this shape.
static void add(long x, long y) { __hpvm__return(1, x + y); }
static void zigzag(long x, long y) {
  void *a = __hpvm__createNodeND(0, twice), *b = __hpvm__createNodeND(0, twice);
  void *c = __hpvm__createNodeND(0, add), *d = __hpvm__createNodeND(0, twice);
  __hpvm__bindIn(a, 0, 0, 0), __hpvm__bindIn(b, 1, 0, 0);
  __hpvm__edge(a, c, 0, 0, 0, 0), __hpvm__edge(b, c, 1, 0, 1, 0), __hpvm__edge(b, d, 1, 0, 0, 0);
  __hpvm__bindOut(c, 0, 0, 0), __hpvm__bindOut(d, 0, 1, 0);
}

// What only repeats an input gets through a chain that has no instances. A constant is widened too.
static void start(long *p) { __hpvm__return(2, p, 0.5f); }
static void relay(long *p, float f) {
  if (ID(x) > 0) __hpvm__return(2, p, f);
  __hpvm__return(2, p, f);
}
static void relays(long *p, size_t n) {
  void *a = __hpvm__createNodeND(1, start, n), *b = __hpvm__createNodeND(1, relay, n);
  __hpvm__bindIn(a, 0, 0, 0);
  __hpvm__edge(a, b, 0, 0, 0, 0), __hpvm__edge(a, b, 0, 1, 1, 0);
  __hpvm__bindOut(b, 0, 0, 0), __hpvm__bindOut(b, 1, 1, 0);
}

static long out[3 * 20001], other[2 * 20000];

#define CHECK_DIAMOND(root, right)                                                                         \
  for (size_t n = 4; n <= 20000; n *= 5000) {                                                              \
    PACKED { long *out; size_t bytes; long seed; size_t n; long last, left; } args = {out, sizeof out, 7, n, 0, 0}; \
    RUN(root, args);                                                                                       \
    long last = 3 * (long)n + 2;                                                                           \
    CHECK(args.last == last && args.left == 2 * sourced(last));                                            \
    for (long i = 0; i <= last; i++) CHECK(out[i] == 2000 * sourced(i) + 2 * sourced(right) + i + i % 100), out[i] = 0; \
  }

int main(void) {
  CHECK_DIAMOND(fused, i)
  CHECK_DIAMOND(other_hint, i)
  CHECK_DIAMOND(internal, i)
  CHECK_DIAMOND(broadcast, last)

  PACKED { long *a; size_t a_bytes; long *b; size_t b_bytes, n; } arrays = {out, sizeof out, other, sizeof other, 20000};
  RUN(chains, arrays);
  for (long i = 0; i < 20000; i++) CHECK(out[20000 + i] == 19999 - i && other[20000 + i] == 19999 - i);

  PACKED { long x, y, c, d; } numbers = {1, 10, 0, 0};
  RUN(zigzag, numbers);
  CHECK(numbers.c == 22 && numbers.d == 40);

  PACKED { long *p; size_t n; long *q; double f; } empty = {out, 0, NULL, 0};
  RUN(relays, empty);
  CHECK(empty.q == out && empty.f == 0.5);

  // Outputs that have no room are dropped. This variable is in memory that cannot be written.
  static const PACKED { long *p; size_t n; } inputs = {out, 3};
  RUN(relays, inputs);
  puts("ok");
}
