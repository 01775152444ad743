// Subscripts that leave their rows, mixed sizes, tables of rows, and arguments that overlap.
// check: parallel
#include "loops.h"

KERNEL void flat(unsigned *a, int n, int m, int stride, int shift) {
  for (int j = 0; j < m; j++) // remark: wavefronts
    for (int i = 1; i < n; i++) a[i * stride + j] += a[(i - 1) * stride + j + shift] * 3;
}

KERNEL void spill(unsigned *a, int n, int m) {
  for (int j = 0; j < m; j++) // remark: weft-polyhedral
    for (int i = 1; i < n; i++) a[i * 16 + j] += a[i * 16 + j - 17] * 3;
}

KERNEL void transpose(unsigned *to, const unsigned *from, int n, int m) {
  for (int i = 0; i < n; i++) // remark: tiled
    for (int j = 0; j < m; j++) to[j * n + i] = from[i * m + j] + 1;
}

typedef struct {
  union { uint32_t whole; uint8_t part[4]; };
  uint16_t low, high;
} Cell;

KERNEL void cells(Cell (*c)[40], int n, int m) {
  for (int j = 1; j < m; j++) // remark: weft-polyhedral
    for (int i = 1; i < n - 1; i++) {
      c[i][j].part[3] += c[i][j - 1].low;
      c[i][j].low = c[i + 1][j - 1].whole >> 20;
      c[i][j].high ^= c[i - 1][j].part[3];
    }
}

KERNEL void rows(unsigned **c, unsigned **a, int n) {
  for (int i = 0; i < n; i++) // remark: packed product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}

KERNEL void local_array(unsigned *a, int n, int m) {
  for (int j = 1; j < m; j++) // missed: the declaration of 'window'
    for (int i = 0; i < n; i++) {
      unsigned window[4];
      for (int k = 0; k < 4; k++) window[k] = a[i * m + j - 1 + k];
      a[i * m + j] = window[window[0] % 4] + 1;
    }
}

KERNEL void scatter(unsigned *a, const int *index, int n, int m) {
  for (int j = 0; j < m; j++) // missed: the subscripts of 'a'
    for (int i = 0; i < n; i++) a[index[i] + j] = a[index[i] + j] * 3 + i;
}

int main(void) {
  enum { N = 4000 };
  unsigned *a = bytes(N * sizeof *a), *b = bytes(N * sizeof *b), *to[33], *from[33];
  Cell(*c)[40] = bytes(40 * sizeof *c);
  int n = hide(33), m = hide(20);
  for (int shift = -1; shift <= 1; shift++)
    for (int stride = -21; stride <= 21; stride += stride < -19 || stride >= 19 ? 1 : 19) SHOW(flat(a + N / 2, n, m, stride, shift), a, N);
  for (int width = 15; width <= 18; width++) SHOW(spill(a + 1, n, width), a, N);
  SHOW(transpose(a, b, n, m), a, N);
  SHOW(transpose(a, a, n, m), a, N);
  SHOW(transpose(a + n * m - 1, a, n, m), a, N);
  SHOW(cells(c, n, m), c, 40);
  for (int step = 34; step >= 32; step--) {
    for (int i = 0; i < n; i++) to[i] = a + i * hide(step), from[i] = b + i * hide(step);
    SHOW(rows(to, from, n), a, N);
    from[7] = to[20];
    SHOW(rows(to, from, n), a, N);
  }
  SHOW(local_array(a, n, m), a, N);
  SHOW(scatter(a, ints(n), n, m), a, N);
}
