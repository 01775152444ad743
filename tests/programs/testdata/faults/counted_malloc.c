// The program's allocator has no lock and counts its calls. Its product needs a row check and scratch.
// flags: -O2
// check: parallel
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 200
static _Alignas(16) char heap[1 << 22];
static volatile size_t used, calls;
__attribute__((noinline)) void *malloc(size_t size) {
  calls++, size = (size + 15) / 16 * 16;
  return size > sizeof heap - used ? 0 : heap + (used += size) - size;
}
void free(void *block) { calls++; }
void *calloc(size_t count, size_t size) { void *volatile block = malloc(count * size); return block; }
void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
double *a[N], *b[N], *c[N];
__attribute__((noinline)) void multiply(double **x, double **y, double **z, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) z[i][j] += x[i][k] * y[k][j];
}
int main(void) {
  for (int i = 0; i < N; i++) {
    a[i] = calloc(N, sizeof(double)), b[i] = calloc(N, sizeof(double)), c[i] = calloc(N, sizeof(double));
    for (int j = 0; j < N; j++) a[i][j] = i - j, b[i][j] = i * j % 7;
  }
  size_t before = calls;
  multiply(a, b, c, N);
  size_t during = calls - before;
  printf("%g after %zu calls\n", c[17][33], during);
}
