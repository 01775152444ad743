// Steps that are written as assignments of a sum.
#include <cilk/cilk.h>
#include <stddef.h>
#include <stdio.h>

enum { N = 3000 };
static int hits[N];

static void report(void) {
  unsigned digest = 0;
  for (int i = 0; i < N; i++) digest = digest * 31 + hits[i], hits[i] = 0;
  printf("%u\n", digest);
}

int main(int argc, char **argv) {
  int s = argc + 1;
  unsigned u = argc + 2;
  cilk_for (int i = 0; i < N; i = i + 1) hits[i]++;
  report();
  cilk_for (int i = 1; i < N; i = s * 2 + i) hits[i]++;
  report();
  cilk_for (long i = N - 1; i >= 0; i = i - u) hits[i]++;
  report();
  cilk_for (size_t i = N - 1; i > 20; i = (i - u - 7 + s)) hits[i]++;
  report();
  cilk_for (int i = N - 1; i >= 0; i = i + -s) hits[i]++;
  report();
  cilk_for (unsigned i = 0; i != 2000; (i) = (i) + (5)) hits[i]++;
  report();
  cilk_for (int *p = hits; p < hits + N - 9; p = p + s - 1) ++*p;
  report();
  return 0;
}
