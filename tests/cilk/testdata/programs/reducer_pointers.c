// Reducers behind pointers, in arrays and structs, and on the heap, also where they are born inside a parallel loop.
#include <cilk/cilk.h>
#include <stdlib.h>
#include <string.h>

#include "trace.h"

typedef trace *trace_pointer;

static trace global = {1, 0}, table[3] = {{1, 1}, {1, 2}, {1, 3}};
static counter grid[2][3];
static trace *chosen = __builtin_addressof(global);

static void walk(trace *t, unsigned id, int depth) {
  if (depth == 0) {
    note(&*t, id);
    return;
  }
  cilk_spawn walk(t, 2 * id, depth - 1);
  walk(t, 2 * id + 1, depth - 1);
}

static void add(long cilk_reducer(zero, plus) *sum, int n) {
  if (sum)
    cilk_for (int i = 0; i < n; i++) *sum += slowly(i);
}

static void spread(counter bins[], int count, int n) { cilk_for (int i = 0; i < n; i++) bins[i % count] += slowly(i); }

static void callback(void *context, unsigned i) { note(&*(trace *)context, i); }

static void each(void (*f)(void *, unsigned), void *context) { cilk_for (int i = 0; i < N; i++) f(context, i); }

static trace *pick(int i) {
  if (i % 2)
    return table + 1;
  return __builtin_addressof(global);
}

static void noteIfAny(map *view, unsigned x) {
  if (view)
    note(view, x);
}

static void pointers(void) {
  trace local = {1, 5};
  trace_pointer p = __builtin_addressof(local), *pp = &p;
  trace *both[2] = {p, chosen}, *none = NULL;
  void (*through)(trace *, unsigned, int) = walk;
  cilk_for (int i = 0; i < N; i++) {
    note(&local, i);
    (*pp)->shift += 3;
    note(&(*both[i % 2]), i);
    note(&*pick(i), i);
    noteIfAny(i % 3 ? p : none, i);
    if (i % 100 == 99)
      through(i % 200 == 99 ? p : chosen, i, 4), each(callback, p);
  }
  each(callback, __builtin_addressof(local));
  map copy = *p;
  printf("%u %u %u %u\n", copy.scale, copy.shift, global.shift, table[1].shift);
}

static void arrays(int count) {
  counter fixed[4] = {1, 2, 3, 4}, varying[count];
  memset(varying, 0, sizeof varying);
  cilk_for (int i = 0; i < N; i++) {
    note(&table[i % 3], i), note(&table[0], i), note(&table[2], i);
    table[2].shift++;
    grid[i % 2][i % 3] += i, grid[1][2]++;
    for (counter *c = fixed; c < fixed + 4; c++) ++*c;
  }
  spread(varying, count, N);
  spread(grid[1], 3, N);
  printf("%u %u %u %ld %ld %ld %ld\n", table[0].shift, table[1].shift, table[2].shift, grid[0][1], grid[1][2], fixed[3], varying[count - 1]);
}

struct stats {
  int n;
  counter sum, bins[3];
  struct {
    trace order;
  } inner[2];
  counter *outer;
};

static struct stats kept = {40, 0, {0}, {{{1, 0}}, {{1, 0}}}, &grid[0][0]};

static long gather(struct stats *s) {
  cilk_for (int i = 0; i < s->n; i++) {
    s->sum += i, s->bins[i % 3]++;
    note(&s->inner[i % 2].order, i);
    if (s->outer)
      ++*s->outer;
  }
  return s->sum + 7 * s->bins[2] + s->inner[0].order.shift + 3 * s->inner[1].order.shift;
}

static void births(void) {
  counter total = 0;
  cilk_for (int i = 0; i < 40; i++) {
    struct stats local = {i, i, {i, i, i}, {{{1, i}}, {{1, 2}}}, __builtin_addressof(total)};
    long result = gather(&local);

    struct stats *heap = calloc(2, sizeof *heap);
    struct { struct stats *stats; } owner = {calloc(1, sizeof *heap)};
    heap[1].n = owner.stats->n = 9;
    result += gather(heap + 1) + gather(owner.stats);
    free(heap), free(owner.stats);

    counter pair[2] = {i, 1}, *more = calloc(3, sizeof *more), *one = (counter *)malloc(sizeof(counter));
    *one = i;
    spread(pair, 2, 9), spread(more, 3, 9), add(one, 9), add(NULL, 9);
    result += pair[0] * more[2] + *one;
    free(more), free(one);
    total += result;
  }
  long result = gather(&kept);
  cilk_for (int i = 0; i < N; i++) kept.sum += slowly(i), kept.bins[1]++;
  printf("%ld %ld %ld %ld %ld\n", total, result, kept.sum, kept.bins[1], grid[0][0]);
}

// A variable hides the name of the type.
static long hidden(long counter, long x) { return labs(counter * x); }

int main(int argc, char **argv) {
  pointers();
  arrays(argc + 3);
  births();
  printf("%ld\n", hidden(2, 3));
  return 0;
}
