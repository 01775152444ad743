// Iterations that do not use a reducer add no view to it, and a view may hold its own address as a number.
#include <cilk/cilk.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 2000 };
int a[N];

static void zero(void *view) { *(double *)view = 0; }
static void add(void *left, void *right) { *(double *)left += *(double *)right; }
double cilk_reducer(zero, add) sum = -0.0;

static void none(void *view) { *(long *)view = -1; }
static void keep_last(void *left, void *right) { *(long *)left = *(long *)right; }
long cilk_reducer(none, keep_last) last = -1;

struct tally {
  uintptr_t cursor;
  long value;
};

static void start(void *view) {
  struct tally *t = view;
  *t = (struct tally){(uintptr_t)&t->value, 0};
}
static void merge(void *left, void *right) { ((struct tally *)left)->value += ((struct tally *)right)->value; }
struct tally cilk_reducer(start, merge) tally;

__attribute__((noinline)) static void bump(uintptr_t address, int by) { *(long *)address += by; }
__attribute__((noinline)) static void bump_at(const uintptr_t *address, int by) { *(long *)*address += by; }
__attribute__((noinline)) static long *decode(uintptr_t address) { return (long *)~address; }

int main(int argc, char **argv) {
  a[argc] = 9;
  cilk_for (int i = 0; i < N; i++)
    if (a[i] > 10) sum += a[i];
  cilk_for (int i = 0; i < N; i++)
    if (a[i] > 5) last = i;
  printf("%g %ld\n", sum, last);

  start(&tally);
  cilk_for (int i = 0; i < N; i++) {
    bump(tally.cursor, i);
    tally.value++;
  }
  printf("%ld\n", tally.value);
  cilk_for (int i = 0; i < N; i++) {
    uintptr_t cursor = tally.cursor;
    bump_at(&cursor, i);
    tally.value++;
  }
  printf("%ld\n", tally.value);
  cilk_for (int i = 0; i < N; i++) {
    *decode(~tally.cursor) += i;
    tally.value++;
  }
  printf("%ld\n", tally.value);
}
