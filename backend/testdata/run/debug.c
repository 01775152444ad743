#include <assert.h>

enum { N = 150 };
void grid(long *out, long n, long unused);

int main(void) {
  static long out[N * N];
  grid(out, N, 0);
  for (long i = 0; i < N * N; i++) assert(out[i] == i);
}
