#include <cilk/cilk.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline)) static

enum { N = 20000 };
static unsigned a[N], b[N];

APART void fill(unsigned *p, int n, unsigned x) {
  for (int i = 0; i < n; i++)
    p[i] = x = x * 1664525 + p[i] + 1;
}
APART unsigned twice(unsigned x) { return 2 * x; }
APART void clear(unsigned *p, int n) { memset(p, 0, n * sizeof *p); }

APART unsigned small_tasks(int n) {
  unsigned x = cilk_spawn twice(n); // FIRES serialize: tiny
  cilk_spawn clear(b, n);           // NEVER serialize:
  cilk_spawn {                      // FIRES serialize: tiny
    for (int i = 0; i < 4; i++)
      a[i] += i;
  }
  cilk_spawn { // NEVER serialize:
    for (int i = 4; i < n; i++)
      a[i] += i;
  }
  fill(a + n, n, 1);
  cilk_sync; // NEVER sync-elim:
  unsigned y = cilk_spawn twice(x);
  fill(a, n, 2);
  cilk_sync; // FIRES sync-elim: sync removed
  return x + y;
}

APART void growing(int n) {
  for (int i = 0; i < 100; i++) {
    cilk_spawn { // DECLINES serialize: no fixed size
      unsigned *own = __builtin_alloca(n * sizeof *own);
      clear(own, n), fill(own, n, i), a[i] = own[n - 1];
    }
    cilk_sync;
  }
}

static void both(unsigned *p, int n) {
  cilk_spawn fill(p, n, 1);
  fill(p + n, n, 2);
}
APART void joined(int n) {
  cilk_spawn fill(a, n, 3);
  both(b, n); // FIRES inline: both inlined
  b[0] += b[n - 1];
}

static void swap(unsigned *x, unsigned *y) {
  unsigned t = *x;
  *x = *y, *y = t;
}
static void sort(unsigned *p, unsigned *end) {
  if (end - p < 2)
    return;
  unsigned *middle = p;
  for (unsigned *q = p; q < end - 1; q++)
    if (*q < end[-1])
      swap(q, middle++);
  swap(middle, end - 1);
  cilk_spawn sort(p, middle);       // NEVER serialize:
  cilk_spawn sort(middle + 1, end); // FIRES serialize: at once; FIRES tail-sync:
  cilk_sync;
}

static void through_frame(const unsigned *from, int depth) {
  unsigned next[2] = {from[0] + from[1], from[0]};
  if (depth == 0)
    return;
  cilk_spawn fill(a + 100 * depth, 100, from[1]);
  through_frame(next, depth - 1); // DECLINES tail-sync: frame
}
static void task_uses_frame(int depth) {
  unsigned own[100] = {depth};
  if (depth == 0)
    return;
  cilk_spawn { fill(own, 100, depth), b[depth] = own[99]; }
  task_uses_frame(depth - 1); // DECLINES tail-sync: frame
}
static void two_phases(unsigned *p, int n) {
  if (n < 4)
    return;
  cilk_spawn fill(p, n / 2, 1);
  fill(p + n / 2, n / 2, 2);
  cilk_sync;
  cilk_spawn two_phases(p, n / 2);
  two_phases(p + n / 2, n / 2); // DECLINES tail-sync: earlier sync
}
static void work_after(unsigned *p, int n) {
  if (n < 2)
    return;
  cilk_spawn work_after(p, n / 2);
  work_after(p + n / 2, n - n / 2); // NEVER tail-sync:
  cilk_sync;
  p[0] = p[0] * 3 + p[n / 2];
}

static void show(void) {
  unsigned sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + (a[i] ^ b[i] * 3);
  printf("%u\n", sum);
}

int main(int argc, char **argv) {
  printf("%u\n", small_tasks(N / 2 * argc)), show();
  growing(4000 * argc), show();
  joined(N / 2 * argc), show();
  fill(a, N, 5), sort(a, a + N), show();
  through_frame((unsigned[]){1, 2}, 50), show();
  task_uses_frame(50), show();
  two_phases(a, N), show();
  work_after(b, N), show();
}
