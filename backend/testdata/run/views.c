#include <assert.h>
#include <stddef.h>

enum { N = 40000, USED = 30000, SUM = N / 2 * (N - 1) };
void both(long *p, long *q, long n, long used);

void zero(void *view) { *(long *)view = 0; }
void plus(void *left, void *right) { *(long *)left += *(long *)right; }

int main(void) {
  static long first = 5, second = 7, shared, alone;
  both(&first, &second, N, USED);
  assert(first == 5 + SUM && second == 7 + USED);
  both(&shared, &shared, N, USED);
  assert(shared == SUM + USED);
  both(&alone, NULL, N, 0);
  assert(alone == SUM);
}
