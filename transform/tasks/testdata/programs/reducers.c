// Views that are kept through a chunk, and views that must not be copied.
#include <cilk/cilk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static

enum { N = 50000 };
static unsigned in[N];

static void zero(void *view) { *(unsigned long *)view = 0; }
static void plus(void *left, void *right) { *(unsigned long *)left += *(unsigned long *)right; }
static unsigned long cilk_reducer(zero, plus) sum;
static unsigned long cilk_reducer(zero, plus) odd;

// No two orders give the same hash.
struct hash { unsigned value, scale; };
static void no_hash(void *view) { *(struct hash *)view = (struct hash){0, 1}; }
static void join(void *left, void *right) {
  struct hash *l = left, *r = right;
  *l = (struct hash){l->value * r->scale + r->value, l->scale * r->scale};
}
static struct hash cilk_reducer(no_hash, join) order = {0, 1};

struct bins { unsigned count[16]; };
static void no_bins(void *view) { memset(view, 0, sizeof(struct bins)); }
static void add_bins(void *left, void *right) {
  for (int k = 0; k < 16; k++) ((struct bins *)left)->count[k] += ((struct bins *)right)->count[k];
}

// An empty list points into itself.
struct node { struct node *next; };
struct list { struct node *head, **tail; };
static void no_list(void *view) { *(struct list *)view = (struct list){NULL, &((struct list *)view)->head}; }
static void concatenate(void *left, void *right) {
  struct list *l = left, *r = right;
  if (r->head) *l->tail = r->head, l->tail = r->tail;
}

APART void several(int n) {
  struct bins cilk_reducer(no_bins, add_bins) bins = {{1}};
  cilk_for (int i = 0; i < n; i++) {
    sum += in[i];
    if (in[i] & 1) odd++;
    if (in[i] % 3) join(&order, &(struct hash){in[i], 33});
    bins.count[in[i] % 16]++;
  }
  for (int k = 0; k < 16; k++) sum += bins.count[k] * k;
}
APART void nested(int rows) {
  cilk_for (int i = 0; i < rows; i++) {
    order.value = order.value * 7 + i, order.scale *= 7;
    cilk_for (int j = 0; j < 10; j++) order.value = order.value * 5 + in[i] + j, order.scale *= 5;
  }
}
APART void add(unsigned x) { sum += x; }
APART void also_in_callee(int n) {
  cilk_for (int i = 0; i < n; i++) sum += 1, add(in[i]);
}
APART unsigned spawns(unsigned x) {
  cilk_spawn add(x);
  add(1);
  return x;
}
APART void callee_spawns(int n) {
  cilk_for (int i = 0; i < n; i++) {
    sum += 3;
    unsigned x = spawns(in[i]);
    sum += x;
  }
}
APART void declared_inside(int n) {
  cilk_for (int i = 0; i < n; i++) {
    unsigned long cilk_reducer(zero, plus) own = i;
    cilk_for (int j = 0; j < 5; j++) own += j * in[i];
    sum += own;
  }
}
APART void linked(int n) {
  static struct node nodes[N];
  struct list cilk_reducer(no_list, concatenate) list;
  no_list(&list);
  cilk_for (int i = 0; i < n; i++)
    if (in[i] % 4 == 0) nodes[i].next = NULL, *list.tail = &nodes[i], list.tail = &nodes[i].next;
  for (struct node *p = list.head; p; p = p->next) sum = sum * 3 + (p - nodes);
}
APART void may_abort(int n) {
  cilk_for (int i = 0; i < n; i++) {
    sum += in[i];
    if (in[i] == ~0u) abort();
  }
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 2654435761u >> 7;
  const int sizes[] = {0, 1, 37, N};
  for (int s = 0; s < 4; s++) {
    int n = sizes[s];
    several(n), nested(n), also_in_callee(n), callee_spawns(n), declared_inside(n), linked(n), may_abort(n);
    printf("%lu %lu %u\n", sum, odd, order.value);
  }
}
