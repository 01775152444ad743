// Parallel loops that cannot be kernels, and so run on the CPU's workers.
// check: parallel
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void prints(int *a, int n) {
  cilk_for (int i = 0; i < n; i++) // missed: printf
    if (a[i]++ == -1) printf("at %d\n", i);
}

KERNEL void extended(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 1.1L; // missed: long double
}

KERNEL void recursive(int *a, int n) {
  if (n > 100) {
    cilk_spawn recursive(a, n / 2);
    recursive(a + n / 2, n - n / 2);
    return;
  }
  cilk_for (int i = 0; i < n; i++) a[i] += n; // missed: recursive
}

struct node {
  struct node *next;
  int value;
};

KERNEL void chases(int *a, struct node *nodes, int n) {
  cilk_for (int i = 0; i < n; i++) // missed: -fweft-gpu-memory=managed
    for (struct node *p = &nodes[i]; p; p = p->next) a[i] += p->value;
}

int main(void) {
  int n = hide(300), *a = ints(n);
  struct node *nodes = bytes(n * sizeof *nodes);
  for (int i = 0; i < n; i++) nodes[i] = (struct node){i ? &nodes[i / 2] : NULL, i};
  SHOW(prints(a, n), a, n);
  SHOW(extended(a, n), a, n);
  SHOW(recursive(a, n), a, n);
  SHOW(chases(a, nodes, n), a, n);
}
