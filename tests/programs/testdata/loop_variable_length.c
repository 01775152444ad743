// Arrays of variable length that end with their iteration, and stack memory that does not.
// check: parallel
#include <alloca.h>
#include <stdio.h>

enum { N = 300 };
static long in[N], out[N];

__attribute__((noinline)) static void windows(int n, int width) {
  for (int i = 0; i < n - width; i++) { // remark: weft-parallelize
    long sums[width + 1];
    sums[0] = 0;
    for (int k = 0; k < width; k++) sums[k + 1] = sums[k] * 3 % 1009 + in[i + k];
    out[i] = sums[width] - sums[i % width];
  }
}

__attribute__((noinline)) static void nested(int n) {
  for (int i = 0; i < n; i++) // remark: weft-parallelize
    for (int length = 1; length <= i % 5; length++) {
      long part[length];
      for (int k = 0; k < length; k++) part[k] = in[(i + k) % n];
      out[i] += part[i % length];
    }
}

__attribute__((noinline)) static long kept(int n) {
  long *last = in;
  for (int i = 0; i < n; i++) { // missed: it allocates on the stack
    last = alloca(sizeof *last);
    *last = in[i];
  }
  return *last;
}

int main(void) {
  volatile int n = N, width = 17;
  for (int i = 0; i < N; i++) in[i] = i * i % 97;
  windows(n, width);
  nested(n);
  unsigned long hash = (unsigned long)kept(n);
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)out[i];
  printf("%lx\n", hash);
}
