// A loop has run on the main stack, and then runs in a coroutine whose stack is much larger.
// flags: -O2
// check: parallel
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
unsigned out[8];
int depth = 10;
static unsigned descend(unsigned x, int levels) {
  if (!levels) return x;
  unsigned below = descend(x * 69069 + 1, levels - 1);
  return (below ^ x) * 33 + (below >> 5);
}
__attribute__((noinline)) static void solve(void) {
  int deepest = depth;
  for (int i = 0; i < 8; i++) {
    unsigned hash = 0;
    for (int k = 0; k < 8000; k++) hash += descend(i + k, k == 5 ? deepest : 2);
    out[i] = hash;
  }
}
int main(void) {
  solve();
  ucontext_t own, other;
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = malloc(200 << 20), .ss_size = 200 << 20};
  other.uc_link = &own;
  makecontext(&other, solve, 0);
  depth = 1000000;
  swapcontext(&own, &other);
  printf("%u\n", out[0] ^ out[7]);
}
