#include <cilk/cilk.h>
#include <stdatomic.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static

enum { N = 50000 };
static unsigned a[N], b[N], c[N];
static volatile int signal;
static atomic_int tickets;

APART void fill(unsigned *p, unsigned x) {
  for (int i = 0; i < N; i++)
    p[i] = x = x * 1664525 + p[i] + 1;
}
APART void noisy(unsigned *p) { signal = 1, fill(p, 7); }
APART void counting(unsigned *p) { fill(p, atomic_fetch_add(&tickets, 1)); }
APART long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

APART void past_call(void) {
  fill(a, 1);
  cilk_spawn fill(b, 2); // FIRES detach-motion: earlier; NEVER serialize:
}
APART long past_recursion(int n) {
  long x = fib(n);
  long y = cilk_spawn fib(n - 1); // FIRES detach-motion: earlier
  cilk_sync;
  return x + y;
}
APART void past_loop(int n, int odd) {
  unsigned x = 1;
  for (int i = 0; i < n; i++)
    if (i % 2 == odd)
      a[i] = x = x * 5 + a[i];
  cilk_spawn fill(b, c[n] + 3); // FIRES detach-motion: earlier
}
APART void carries_store(void) {
  fill(a, 1);
  b[3] = 9;
  cilk_spawn fill(b, 2); // FIRES detach-motion: earlier
}
APART void same_array(void) {
  fill(a, 1);
  cilk_spawn fill(a, 2); // DECLINES detach-motion: share memory; FIRES serialize: at once
}
APART void argument_from_memory(void) {
  fill(a, 1);
  cilk_spawn fill(b, a[9]); // DECLINES detach-motion: share memory
}
APART void argument_from_call(int n) {
  long x = fib(n);
  cilk_spawn fill(b, x); // DECLINES detach-motion: inputs
}
APART void maybe_same(unsigned *p, unsigned *q) {
  fill(p, 1);
  cilk_spawn fill(q, 2); // DECLINES detach-motion: share memory
}
APART void past_volatile(void) {
  noisy(a);
  cilk_spawn fill(b, 2); // DECLINES detach-motion: keep their order
}
APART void with_atomic(void) {
  fill(a, 1);
  cilk_spawn counting(b); // DECLINES detach-motion: volatile or atomic
}
APART void past_unknown(void) {
  puts("first");
  cilk_spawn fill(b, 2); // DECLINES detach-motion: keep their order
}
APART void past_early_exit(int n) {
  fill(a, 1);
  if (n > 3)
    return;
  cilk_spawn fill(b, 2); // NEVER detach-motion:
}
APART void past_hang(int n) {
  for (;;)
    if (n-- < 3 || a[n] == 12345)
      break;
  cilk_spawn fill(b, 2); // NEVER detach-motion:
}
APART void nested(void) {
  cilk_spawn {
    fill(a, 1);
    cilk_spawn fill(b, 2); // FIRES detach-motion: out of its parent
  }
  fill(c, 3);
}
APART void nested_and_awaited(void) {
  cilk_spawn {
    cilk_spawn fill(b, 2); // NEVER detach-motion:
    fill(a, 1);
    cilk_sync;
    a[0] += b[N - 1];
  }
  fill(c, 3);
}
APART void nested_in_frame(void) {
  cilk_spawn {
    unsigned own[N] = {0};
    cilk_spawn { fill(own, 2), a[1] = own[5]; } // NEVER detach-motion: out of its parent
    fill(b, 1);
  }
  fill(c, 3);
}

static void show(void) {
  unsigned sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + (a[i] ^ b[i] * 3 ^ c[i] * 7);
  printf("%u\n", sum);
}

int main(int argc, char **argv) {
  unsigned *volatile same = c;
  past_call(), show();
  printf("%ld\n", past_recursion(20 + argc));
  past_loop(N - argc, argc), show();
  carries_store(), show();
  same_array(), show();
  argument_from_memory(), show();
  argument_from_call(9 + argc), show();
  maybe_same(same, same), show();
  past_volatile(), show();
  with_atomic(), show();
  past_unknown(), show();
  past_early_exit(5 * argc), show();
  past_hang(9 * argc), show();
  nested(), show();
  nested_and_awaited(), show();
  nested_in_frame(), show();
}
