// A recursion 240,000 deep, each level of which has a short reduction.
// flags: -O2
#include <stdio.h>
#include <stdlib.h>
struct node { struct node *next; long *counts, total; };
void tally(struct node *v, int k) {
  if (!v->next) return;
  tally(v->next, k);
  long sum = v->next->total;
  for (int j = 0; j < k; j++) sum += v->counts[j] * v->counts[j] / 3; // remark: a reduction
  v->total = sum;
}
int main(int argc, char **argv) {
  int n = 240000, k = 1 + argc;
  struct node *nodes = calloc(n, sizeof *nodes);
  long *counts = calloc(n * k, sizeof *counts);
  for (int i = 0; i < n; i++) nodes[i] = (struct node){i + 1 < n ? &nodes[i + 1] : 0, counts + i * k}, counts[i * k] = i % 9;
  tally(nodes, k);
  printf("%ld\n", nodes->total);
}
