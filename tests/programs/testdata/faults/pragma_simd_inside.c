// A sum of products under a pragma, beside a parallel loop that another pass has taken.
// flags: -O3 -march=native -fopenmp-simd
// check: parallel
#include "../show.h"
enum { N = 400 };
float a[N][N], b[N][N], dot[1];
int main(void) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) a[i][j] = 1.0f / (i + j + 1), b[i][j] = i - j;
  float sum = 0, *flat = a[0];
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += flat[i] * flat[i];
  dot[0] = sum, SHOW(dot), SHOW(b);
}
