// Each iteration allocates and frees, and another file has replaced malloc by a stack that counts its calls.
// flags: -O2
#include <stdio.h>
#include <stdlib.h>

unsigned long history(void);
enum { N = 20000 };
static long out[N];

int main(int argc, char **argv) {
  (void)argv;
  history();
  for (int i = 0; i < N; i++) { // remark: runs in parallel
    int n = 50 + i % 7 * argc;
    long *sums = malloc(n * sizeof *sums);
    sums[0] = i;
    for (int k = 1; k < n; k++) sums[k] = sums[k / 2] + k;
    out[i] = sums[n - 1 - i % 3];
    free(sums);
  }
  unsigned long hash = history();
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%lx\n", hash);
}
