// Reducers of every storage class, with members, through a typedef, and left early.
#include <cilk/cilk.h>
#include <stdio.h>

// The composition of the maps x -> scale * x + shift, which does not commute.
struct map { unsigned scale, shift; };
static void map_identity(void *view) { *(struct map *)view = (struct map){1, 0}; }
static void map_reduce(void *left, void *right) {
  struct map *l = left, *r = right;
  *l = (struct map){l->scale * r->scale, l->shift * r->scale + r->shift};
}
static void zero(void *view) { *(long *)view = 0; }
static void plus(void *left, void *right) { *(long *)left += *(long *)right; }

typedef long cilk_reducer(zero, plus) counter;

extern struct map cilk_reducer(map_identity, map_reduce) chain;
static counter leaves = 100, nodes;

static void walk(unsigned id, int depth) {
  static long cilk_reducer(zero, plus) visits;
  visits++, nodes++;
  if (depth == 0) {
    for (volatile int i = 0; i < 2000; i++) {}
    leaves++;
    chain.scale *= 31;
    chain.shift = chain.shift * 31 + id;
    return;
  }
  cilk_spawn walk(2 * id, depth - 1);
  walk(2 * id + 1, depth - 1);
  cilk_sync;
  if (id == 1)
    printf("visits %ld\n", visits);
}

struct map cilk_reducer(map_identity, map_reduce) chain = {1, 7};

static long rounds(int n) {
  for (int round = 1;; round++) {
    counter odd = round, even = 0;
    cilk_for (int i = 0; i < n; i++)
      *(i & 1 ? &odd : &even) += i;
    cilk_spawn { odd += 5; }
    odd++;
    cilk_sync;
    if (round == 3)
      return odd - even;
  }
}

int main(void) {
  walk(1, 9);
  printf("%u %u %ld %ld %ld\n", chain.scale, chain.shift, leaves, nodes, rounds(3000));
  return 0;
}
