// An invariant remainder under a condition picks a row. LLVM 22 vectorises that wrongly.
// flags: -O3 -march=native
#include "../show.h"
enum { N = 64 };
double a[N][N], b[N][N];
APART void rotate(double (*restrict to)[N], const double (*restrict from)[N], int rows, int period) {
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < rows; i++)
      if (to[i][j] > 0) to[i][j] = from[(i + 1) % period][j * j % N];
}
int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = (i + j) % 3, b[i][j] = i * N + j;
  rotate(a, b, N - argc, 5 + argc), SHOW(a);
}
