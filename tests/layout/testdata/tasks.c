// Tasks take pointers into the array, return them, and are given elements by value.
#include <stdio.h>
#include <stdlib.h>
#if __has_include(<cilk/cilk.h>)
#include <cilk/cilk.h>
#else
#define cilk_spawn
#define cilk_sync
#define cilk_for for
#endif

struct item { long key, value, other[6]; };

static struct item *least(struct item *lo, struct item *hi) {
  if (hi - lo == 1) return lo;
  struct item *mid = lo + (hi - lo) / 2, *x, *y;
  x = cilk_spawn least(lo, mid);
  y = least(mid, hi);
  cilk_sync;
  return y->key < x->key ? y : x;
}

__attribute__((noinline)) static long weigh(struct item it) { return it.key + it.other[2]; }

int main(void) {
  volatile long count = 5003;
  long n = count, sum = 0;
  struct item *items = calloc(n, sizeof *items);
  cilk_for (long i = 0; i < n; i++) items[i].value = weigh(items[i]) + i;
  for (int t = 1; t < 9; t++) {
    cilk_for (long i = 0; i < n; i++) items[i].key = (i + t) * 7919 % 10007;
    sum += least(items, items + n)->value;
  }
  printf("%ld\n", sum);
  free(items);
}
