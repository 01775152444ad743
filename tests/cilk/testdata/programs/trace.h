// A reducer whose result shows any update that is lost, repeated or out of order.
#include <stdio.h>

// The composition of the maps x -> scale * x + shift, which does not commute.
typedef struct { unsigned scale, shift; } map;

static void map_identity(void *view) { ((map *)view)->scale = 1, ((map *)view)->shift = 0; }
static void map_reduce(void *left, void *right) {
  map *l = (map *)left, *r = (map *)right;
  l->shift = l->shift * r->scale + r->shift, l->scale *= r->scale;
}
static void zero(void *view) { *(long *)view = 0; }
static void plus(void *left, void *right) { *(long *)left += *(long *)right; }

// It takes long enough for other workers to join in.
static unsigned slowly(unsigned x) {
  for (volatile int i = 0; i < 3000; i = i + 1) {}
  return x;
}

static void note(map *view, unsigned x) { view->scale *= 31, view->shift = view->shift * 31 + slowly(x); }

typedef map cilk_reducer(map_identity, map_reduce) trace;
typedef long cilk_reducer(zero, plus) counter;

enum { N = 600 };
