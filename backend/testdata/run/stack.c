#include <assert.h>

enum { N = 1000000, SPAWNS = 20 };
void private(long *out, long n, long size);
void spawner(long *out, int n);

void fill(long *p, long x) { *p = x; }

int main(void) {
  static long out[N];
  private(out, N, 64);
  for (long i = 0; i < N; i++) assert(out[i] == i + 3);
  spawner(out, SPAWNS);
  for (long i = 0; i < SPAWNS; i++) assert(out[i] == 7);
}
