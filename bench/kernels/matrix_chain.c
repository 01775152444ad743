// The cheapest order in which to multiply a chain of matrices; matrix i is dim[i] by dim[i + 1].
#include <limits.h>

#include "kernel.h"

enum { MAX = 1500 };
static long dim[MAX + 1], cost[MAX][MAX];

static void plan(int n) {
  for (int span = 1; span < n; span++)
    for (int first = 0; first + span < n; first++) {
      int last = first + span;
      long best = LONG_MAX;
      for (int cut = first; cut < last; cut++) {
        long total = cost[first][cut] + cost[cut + 1][last] + dim[first] * dim[cut + 1] * dim[last + 1];
        if (total < best) best = total;
      }
      cost[first][last] = best;
    }
}

int main(int argc, char **argv) {
  int n = SIZE(70, MAX);
  for (int i = 0; i <= n; i++) dim[i] = 5 + (long)(200 * uniform());
  TIMED(plan(n));
  print_hash("cost", cost, n * sizeof cost[0]);
}
