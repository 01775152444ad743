// Reducers in a parallel loop: each thread has views of its own, which are folded in order.
// check: kernels
#include <cilk/cilk.h>
#include <stdio.h>

static void zero(void *view) { *(long *)view = 0; }
static void add(void *left, void *right) { *(long *)left += *(long *)right; }

// Maps x to scale * x + shift. Composing such maps does not commute.
typedef struct { unsigned scale, shift; } map;
static void same(void *view) { *(map *)view = (map){1, 0}; }
static void then(void *left, void *right) {
  map *l = left, *r = right;
  *l = (map){l->scale * r->scale, l->shift * r->scale + r->shift};
}

static int values[40001];

int main(void) {
  volatile int count = 40001;
  int n = count;
  long cilk_reducer(zero, add) sum = 5;
  map cilk_reducer(same, then) all = {3, 1};
  for (int i = 0; i < n; i++) values[i] = i % 97;
  cilk_for (int i = 0; i < n; i++) { // remark: runs on the GPU
    if (values[i] % 3) sum += values[i];
    all.scale *= 5, all.shift = all.shift * 5 + values[i];
  }
  cilk_for (int i = 0; i < n % 50 + 7; i++) // remark: runs on the GPU
    cilk_for (int j = 0; j < i; j++) sum += values[i * j];
  printf("%ld %u %u\n", sum, all.scale, all.shift);
}
