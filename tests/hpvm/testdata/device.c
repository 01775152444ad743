// A graph for the GPU, launched again and again: two independent leaves feed blocks that have shared
// memory, barriers and an atomic. It takes the number of launches.
#include <hpvm.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 5, WIDTH = 32, N = BLOCKS * WIDTH };

static void grow(int *a, size_t bytes) {
  __hpvm__hint(GPU_TARGET);
  long i = __hpvm__getNodeInstanceID_x(__hpvm__getNode());
  a[i] += i % 7;
  __hpvm__return(1, bytes);
}

static void allocate(size_t width) {
  __hpvm__hint(GPU_TARGET);
  size_t bytes = width * sizeof(int);
  __hpvm__return(2, __hpvm__malloc((long)bytes), bytes);
}

static void dot(int *a, int *b, int *total, int *shared, size_t bytes) {
  __hpvm__hint(GPU_TARGET);
  void *self = __hpvm__getNode();
  long lane = __hpvm__getNodeInstanceID_x(self), width = __hpvm__getNumNodeInstances_x(self);
  long i = __hpvm__getNodeInstanceID_x(__hpvm__getParentNode(self)) * width + lane;
  int own = a[i];
  shared[lane] = own * b[i];
  for (long stride = width / 2; stride > 0; stride /= 2) {
    __hpvm__barrier();
    if (lane < stride) shared[lane] += shared[lane + stride];
  }
  __hpvm__barrier();
  __hpvm__atomic_add(total, lane == 3 ? shared[0] : own);
}

static void block(int *a, int *b, int *total, size_t width, size_t after_a, size_t after_b) {
  void *memory = __hpvm__createNodeND(0, allocate), *lanes = __hpvm__createNodeND(1, dot, width);
  __hpvm__bindIn(memory, 3, 0, 0);
  __hpvm__bindIn(lanes, 0, 0, 0), __hpvm__bindIn(lanes, 1, 1, 0), __hpvm__bindIn(lanes, 2, 2, 0);
  __hpvm__edge(memory, lanes, 1, 0, 3, 0), __hpvm__edge(memory, lanes, 1, 1, 4, 0);
}

static void root(int *a, int *b, int *total, size_t width, size_t count, size_t n) {
  void *left = __hpvm__createNodeND(1, grow, n), *right = __hpvm__createNodeND(1, grow, n);
  void *blocks = __hpvm__createNodeND(1, block, count);
  __hpvm__bindIn(left, 0, 0, 0), __hpvm__bindIn(left, 5, 1, 0);
  __hpvm__bindIn(right, 1, 0, 0), __hpvm__bindIn(right, 5, 1, 0);
  __hpvm__bindIn(blocks, 0, 0, 0), __hpvm__bindIn(blocks, 1, 1, 0), __hpvm__bindIn(blocks, 2, 2, 0), __hpvm__bindIn(blocks, 3, 3, 0);
  __hpvm__edge(left, blocks, 1, 0, 4, 0), __hpvm__edge(right, blocks, 1, 0, 5, 0);
}

int main(int argc, char **argv) {
  volatile size_t width = WIDTH;
  int launches = atoi(argv[argc - 1]), *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), *total = calloc(1, sizeof *total);
  struct __attribute__((packed)) { int *a, *b, *total; size_t width, count, n; } args = {a, b, total, width, BLOCKS, N};
  __hpvm__init();
  llvm_hpvm_track_mem(a, N * sizeof *a), llvm_hpvm_track_mem(b, N * sizeof *b), llvm_hpvm_track_mem(total, sizeof *total);
  for (int t = 0; t < launches; t++) __hpvm__wait(__hpvm__launch(0, root, &args));
  llvm_hpvm_request_mem(total, sizeof *total);
  __hpvm__cleanup();

  int want = 0;
  for (int t = 1; t <= launches; t++)
    for (int i = 0; i < N; i++) want += t * (i % 7) * t * (i % 7) + (i % WIDTH == 3 ? 0 : t * (i % 7));
  puts(*total == want ? "ok" : "wrong");
}
