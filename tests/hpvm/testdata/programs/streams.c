// Streams that fork and join, are filled before they are drained, and are drained by another thread.
#include "graph.h"

#include <fenv.h>
#include <pthread.h>

enum { FRAMES = 300, N = 40 };

static void allocate(long tag) { __hpvm__return(1, __hpvm__malloc(N * sizeof(long))); }
static void spread(long tag, long scale) { __hpvm__return(1, tag * scale + ID(x)); }
static void store(long *scratch, long value) { scratch[ID(x)] = value, __hpvm__return(1, scratch); }

// It sees the frames one at a time, in order.
static void count(long tag, long *seen, size_t bytes) { __hpvm__return(1, tag - (*seen)++); }

static void total(long *scratch, long lag, size_t n) {
  long sum = lag;
  for (size_t i = 0; i < n; i++) sum += scratch[i];
  __hpvm__return(1, sum);
}

static void root(char flag, long tag, long scale, long *seen, size_t bytes, size_t n) {
  void *memory = __hpvm__createNodeND(0, allocate), *values = __hpvm__createNodeND(1, spread, n);
  void *stored = __hpvm__createNodeND(1, store, n), *counter = __hpvm__createNodeND(0, count), *sum = __hpvm__createNodeND(0, total);
  __hpvm__bindIn(memory, 1, 0, 1), __hpvm__bindIn(values, 1, 0, 1), __hpvm__bindIn(counter, 1, 0, 1), __hpvm__bindIn(sum, 5, 2, 1);
  __hpvm__bindIn(values, 2, 1, 0), bind_two(counter, 3, 1); // these come from the launch
  __hpvm__edge(memory, stored, 1, 0, 0, 1), __hpvm__edge(values, stored, 0, 0, 1, 1);
  __hpvm__edge(stored, sum, 1, 0, 0, 1), __hpvm__edge(counter, sum, 1, 0, 1, 1);
  __hpvm__bindOut(sum, 0, 0, 1);
}

typedef PACKED { char flag; long tag, scale, *seen; size_t bytes, n; long sum; } frame;

static long seen;

static void *open_stream(void) {
  seen = 0;
  return __hpvm__launch(1, root, &(frame){.scale = 3, .seen = &seen, .bytes = sizeof seen});
}

static void *fill(void *stream) {
  for (long tag = 0; tag < FRAMES; tag++) __hpvm__push(stream, &(frame){.tag = tag, .n = 1 + (size_t)tag % N});
  return stream;
}

static void *drain(void *stream) {
  for (long tag = 0; tag < FRAMES; tag++) {
    long *sum = __hpvm__pop(stream), n = 1 + tag % N;
    CHECK(*sum == 3 * tag * n + n * (n - 1) / 2);
    free(sum);
  }
  return stream;
}

static void divide(double x) { __hpvm__return(1, 1 / x); }
static void rounding(double x) {
  void *stage = __hpvm__createNodeND(0, divide);
  __hpvm__bindIn(stage, 0, 0, 1), __hpvm__bindOut(stage, 0, 0, 1);
}

static double quotient(void *stream, int mode, double x) {
  fesetround(mode);
  __hpvm__push(stream, &x);
  double *result = __hpvm__pop(stream), value = *result;
  free(result);
  return value;
}

int main(void) {
  __hpvm__wait(open_stream());
  __hpvm__wait(drain(fill(open_stream())));

  void *stream = fill(open_stream());
  __hpvm__wait(stream);
  CHECK(seen == FRAMES);
  drain(stream);

  pthread_t reader;
  CHECK(pthread_create(&reader, NULL, drain, stream = open_stream()) == 0);
  fill(stream);
  pthread_join(reader, NULL);
  __hpvm__wait(stream);

  seen = 5;
  frame once = {.tag = 5, .scale = 2, .seen = &seen, .n = 3}; // the same root, not as a stream
  RUN(root, once);
  CHECK(once.sum == 33);

  stream = __hpvm__launch(1, rounding, NULL);
  CHECK(quotient(stream, FE_UPWARD, 3) > quotient(stream, FE_DOWNWARD, 3));
  CHECK(!fetestexcept(FE_DIVBYZERO) && quotient(stream, FE_TONEAREST, 0) > 0 && fetestexcept(FE_DIVBYZERO));
  __hpvm__wait(stream);
  puts("ok");
}
