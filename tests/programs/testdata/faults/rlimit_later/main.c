// After its loops, a program has another file limit its memory, and then allocates nearly all of that.
// flags: -O2
// check: parallel
#include <stdio.h>
#include <stdlib.h>
#define N 300
double a[N][N], b[N][N], c[N][N], ends[N];
void limit_memory(size_t bytes);
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i + j, b[i][j] = i % 5 - j % 3;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
  for (int i = 0; i < N; i++) {
    double *row = malloc(20 * N * sizeof *row);
    for (int j = 0; j < 20 * N; j++) row[j] = c[i][j % N] / (j + 1);
    ends[i] = row[i] + row[20 * N - 1 - i];
    free(row);
  }
  limit_memory(128 << 20);
  void *volatile most = malloc(118 << 20);
  printf("%g %s\n", ends[9], most ? "allocated" : "out of memory");
}
