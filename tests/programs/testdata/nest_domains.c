// Conditions, strides and bounds that cut up the iterations of a nest.
// check: parallel
#include "loops.h"

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

enum { N = 70 };
unsigned a[N][N], b[N][N], cube[N][N][8];

KERNEL void band(int n, int width) {
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = MAX(1, i - width); j < MIN(n, i + width); j++) a[j][i] += a[j - 1][i] * 3;
}

KERNEL void strides(int n, int m) {
  for (int i = n - 1; i >= 2; i -= 2) // remark: weft-polyhedral
    for (int j = 1; j < m; j += 3) a[j][i - 2] += a[j][i] * 5 + a[j - 1][i / 2];
}

// isl makes one loop of the even and the odd iterations, and numbers the loops inside differently.
KERNEL void alternate(int n, int m) {
  for (int t = 1; t < n; t++) // remark: weft-polyhedral
    for (int i = 1; i < m; i++)
      for (int k = 0; k < 8; k++)
        if (t % 2) cube[t][i][k] += cube[t - 1][m - i][k] + cube[t][i - 1][k] * 3;
        else cube[t][i][k] ^= cube[t - 1][m - i][k] + cube[t][i - 1][k] * 5;
}

KERNEL void by_data(int n, int m) {
  for (int i = 0; i < n; i++) // remark: weft-polyhedral
    for (int j = 1; j < m; j++) {
      switch (a[j][i] % 5) {
      case 0: b[j][i] = b[j - 1][i]; break;
      case 1: a[j][i] += 7; // and on
      case 3: b[j][i] *= 3;
      }
      if (i != j && (i + j < n || j == 3)) a[j - 1][i] += b[j][i];
    }
}

// The sizes are close enough to share one of isl's parameters.
KERNEL void constants(void) {
  for (int i = 0; i < 64; i++) // remark: weft-polyhedral
    for (int j = 0; j < 57; j++)
      if (i + j != 60) a[j][i] += a[56 - j][63 - i] + a[48][49];
}

KERNEL void never(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      if (j > i) a[j][i] = 0;
}

KERNEL void left_early(int n, int m) {
  for (int i = 1; i < n; i++) // missed: it may be left early
    for (int j = 0; j < m; j++) {
      if (a[j][i] % 64 == 0) break;
      a[j][i] += a[j][i - 1];
    }
}

KERNEL void loaded_bound(int n) {
  for (int i = 1; i < n; i++) // missed: the number of iterations
    for (unsigned j = 0; j < b[0][i] % N; j++) a[j][i] += a[j][i - 1];
}

int main(void) {
  static const int sizes[][2] = {{0, 5}, {5, 0}, {2, 2}, {33, 31}, {64, 69}, {69, 6}};
  memcpy(a, bytes(sizeof a), sizeof a), memcpy(b, bytes(sizeof b), sizeof b), memcpy(cube, bytes(sizeof cube), sizeof cube);
  for (int s = 0; s < 6; s++) {
    int n = hide(sizes[s][0]), m = hide(sizes[s][1]);
    SHOW(band(n, m), a, N);
    SHOW(strides(n, m), a, N);
    SHOW(alternate(n, m), cube, N);
    SHOW(by_data(n, m), b, N);
    SHOW(constants(), a, N);
    SHOW(never(n), a, N);
    SHOW(left_early(n, m), a, N);
    SHOW(loaded_bound(n), a, N);
  }
}
