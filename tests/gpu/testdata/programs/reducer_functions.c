// The runtime calls a reducer's functions on the host, and they read what a kernel has just written.
// check: kernels
#include "../gpu.h"
#include <cilk/cilk.h>

enum { N = 4000 };
static long table[N];

static void zero(void *view) { *(long *)view = table[7] - 21; }
static void add(void *left, void *right) { *(long *)left += *(long *)right * (table[1] / 3); }
static long cilk_reducer(zero, add) sum = 5;

// A long double keeps the loop that calls this on the CPU.
static long slowly(int i) {
  long double v = i;
  for (int k = 0; k < 500; k++) v = v / 2 + i;
  return v;
}

KERNEL static void add_slowly(int i) { sum += slowly(i); }

KERNEL static void direct(int n) {
  for (int i = 0; i < n; i++) table[i] = i * 3; // remark: runs on the GPU
  cilk_for (int i = 0; i < n; i++) sum += slowly(i);
}

KERNEL static void in_a_callee(int n) {
  for (int i = 0; i < n; i++) table[i] = i * 3; // remark: runs on the GPU
  cilk_for (int i = 0; i < n; i++) add_slowly(i);
}

int main(void) {
  direct(hide(N));
  printf("%ld\n", sum);
  memset(table, 0, sizeof table);
  in_a_callee(hide(N));
  printf("%ld\n", sum);
}
