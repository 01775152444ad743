// The array is used by functions that have no loop, that are inlined and that never run.
#include <stdio.h>
#include <stdlib.h>

struct body { double mass, spare[5], speed[3]; long id; };
static struct body *bodies;
static volatile long count = 3001, calls;

// Nothing with a loop calls this, so it gets no clean-up.
__attribute__((destructor)) static void report(void) {
  struct body *last = bodies + count - 1;
  printf("%ld %g %g %td\n", last->id, last->mass, last->speed[count % 3], last - bodies);
  free(bodies);
}

static long id_of(long i) { return bodies[i].id; }

__attribute__((noinline)) static struct body *heavier(struct body *x, struct body *y) { return x->mass > y->mass ? x : y; }

// Once this is cleaned up, it has no use of the array left.
__attribute__((noinline)) static void idle(void) {
  heavier(bodies, bodies + 1);
  id_of(count - 1);
  calls++;
}

int main(void) {
  long n = count;
  bodies = malloc(n * sizeof *bodies);
  for (long i = 0; i < n; i++) bodies[i] = (struct body){.mass = i * 37 % 101, .speed = {i, 1, 2}, .id = i};
  struct body *best = bodies;
  for (int t = 0; t < 50; t++) {
    idle();
    for (long i = 0; i < n; i++) bodies[i].mass += 0.5;
    best = heavier(best, bodies + t);
  }
  printf("%ld %ld\n", best->id, id_of(7));
}
