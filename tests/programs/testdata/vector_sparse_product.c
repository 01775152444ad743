// An interchange would leave arithmetic under a condition scalar, so the outer loop is vectorised instead.
// flags: -O2
// check: costs parallel
#include "show.h"
enum { N = 120 };
float a[N][N], b[N][N], c[N][N];
APART void product(void) {
  for (int i = 0; i < N; i++)   // remark: runs in parallel
    for (int j = 0; j < N; j++) // remark: outer loop vectorised
      for (int k = 0; k < N; k++)
        if (a[i][k] != 0) c[i][j] += a[i][k] * b[k][j];
}
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = (i + j) % 7 / 3.0f, b[i][j] = i / (j + 1.0f);
  product(), SHOW(c);
}
