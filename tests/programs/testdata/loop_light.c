// Light loops get threads, whatever their types and however their pointers are spelled, unless a declared length bounds them.
// check: parallel costs
#include "loops.h"

struct slot { long value; char tag; };
struct table { unsigned short *heads; int *words; double *weights; int size; };
struct digits { int count; unsigned part[40]; };
struct open_ended { int count; double part[1]; };

int *shared, large[5000000];

KERNEL void clear(struct slot *slots, int n) {
  for (int i = 0; i < n; i++) slots[i].tag = 0; // remark: runs in parallel
}

KERNEL void shift(struct slot *to, const struct slot *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i]; // remark: runs in parallel
}

KERNEL void slide(struct table *t, unsigned by) {
  for (int i = 0; i < t->size; i++) t->heads[i] = t->heads[i] > by ? t->heads[i] - by : 0; // remark: runs in parallel
}

KERNEL void scale(struct table *t) {
  for (int i = 0; i < t->size; i++) t->weights[i] *= 3; // remark: runs in parallel
}

KERNEL void divide(struct table *t, int n, int by) {
  int *words = t->words;
  for (int i = 0; i < n; i++) words[i] = words[i] / by + words[i] % (by + 1) + i / by; // remark: runs in parallel
}

KERNEL void add(int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i]; // remark: runs in parallel
}

KERNEL void add_row(int **rows, int to, int n) {
  for (int i = 0; i < n; i++) rows[to][i] += rows[to + 1][i]; // remark: runs in parallel
}

KERNEL void copy(char *restrict to, const char *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[n - 1 - i]; // remark: runs in parallel
}

KERNEL int *fill(int n) {
  int *own = pool[pooled++] = malloc(n * sizeof *own);
  for (int i = 0; i < n; i++) own[i] = n;    // remark: runs in parallel
  for (int i = 0; i < n; i++) shared[i] = 5; // remark: runs in parallel
  for (int i = 0; i < n; i++) large[i] = 7;  // remark: runs in parallel
  return own;
}

KERNEL void roots(struct digits *d, struct open_ended *o, int n) {
  for (int i = 0; i < n; i++) d->part[i] *= 1.5; // missed: too little work
  for (int i = 0; i < n; i++) o->part[i] *= 1.5; // remark: runs in parallel
}

KERNEL void with_edge(struct digits *restrict d, double *x, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    x[i] *= 3;
    if (i < 40) d->part[i] = i;
  }
}

int main(void) {
  int n = hide(50000), *a = ints(n), *own;
  struct slot *slots = bytes(2 * n * sizeof *slots);
  struct table t = {bytes(2 * n), ints(n), doubles(n), n};
  struct digits d = {0};
  shared = ints(n);
  SHOW(clear(slots, n), slots, n);
  shift(slots, slots + n, n);
  printf("%ld\n", slots[n - 1].value);
  SHOW(slide(&t, 30000), t.heads, n);
  SHOW(scale(&t), t.weights, n);
  SHOW(divide(&t, n, hide(3)), t.words, n);
  SHOW(add(a, t.words, n), a, n);
  int *rows[] = {a, t.words};
  SHOW(add_row(rows, hide(0), n), a, n);
  SHOW(copy((char *)a, (char *)t.words, 4 * n), a, n);
  SHOW(own = fill(n), own, n);
  SHOW((void)0, shared, n), SHOW((void)0, large, n);
  SHOW(with_edge(&d, t.weights, n), t.weights, n);
  SHOW(roots(&d, (struct open_ended *)t.weights, hide(40)), d.part, 40);
}
