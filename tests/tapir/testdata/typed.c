// C whose IR from clang 14 has much that later versions spell differently.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct big { long words[6]; char tag; };
struct node { struct node *next; int (*visit)(struct node *); float weight; };
union bits { double d; uint64_t u; };

static int twice(struct node *n) { return (int)(2 * n->weight); }
struct node last = {0, twice, 2.5f}, first = {&last, twice, 1.5f};
int table[64] = {1, 2, 3}, *middle = &table[32];
double grid[300][300];
_Atomic(struct node *) head;

__attribute__((noinline)) struct big scaled(struct big b, int by) {
  for (int i = 0; i < 6; i++) b.words[i] *= by;
  return b;
}

__attribute__((noinline)) long sum(int count, ...) {
  va_list args;
  va_start(args, count);
  long total = 0;
  while (count--) total += va_arg(args, long);
  va_end(args);
  return total;
}

__attribute__((noinline)) const char *name(int n) {
  switch (n) {
  case 1: return "one";
  case 7: return "seven";
  case -3: return "minus three";
  }
  return "many";
}

#ifndef PLAIN
_Thread_local int own[4];
extern int absent __attribute__((weak));

// These become constant expressions that LLVM no longer has.
__attribute__((noinline)) long folded(int which) {
  own[2] += which;
  long low = which ? (long)((uintptr_t)table & 3) : (long)((uintptr_t)grid * 2 % 2);
  __asm__ volatile("" : "+m"(low) : "r"(&which), "m"(own[2]));
  return low + own[2] + (&absent != 0) + (long)__builtin_object_size(middle, 2);
}
#endif

int main(int argc, char **argv) {
  (void)argv;
  struct big b;
  memset(&b, 0, sizeof b);
  b.words[5] = argc;
  char line[argc + 15];
  strcpy(line, name(argc));
  struct node *expected = 0;
  atomic_compare_exchange_strong(&head, &expected, &first);
  int visited = 0;
  for (struct node *n = atomic_exchange(&head, 0); n; n = n->next) visited += n->visit(n);
  for (int i = 0; i < 300; i++)
    for (int j = 0; j < 300; j++) grid[i][j] = i * 0.25 - j / (argc + 2.0);
  union bits u = {grid[17 * argc][200]};
  printf("%ld %ld %s %d %lx %d\n", scaled(b, 7).words[5], sum(3, 1L, 2L, 3L), line, visited, (long)u.u, middle[-30]);
#ifndef PLAIN
  printf("%ld\n", folded(argc));
  printf("%ld\n", folded(0));
#endif
  return 0;
}
