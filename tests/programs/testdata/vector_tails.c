// Loops with a head that runs in lanes, and a tail that keeps its order: lists, scattered updates and the best few.
// flags: -fweft-disable=polyhedral,split-loops,parallelize,recurrences
#include <errno.h>

#include "edges.h"

static double forces[1000][3];

KERNEL int neighbours(int *list, const double (*p)[3], int n, int self, int room) {
  int count = 0;
  for (int j = 0; j < n; j++) { // remark: its updates in order
    if (j == self) continue;
    double r2 = 0;
    for (int k = 0; k < 3; k++) r2 += (p[j][k] - p[self][k]) * (p[j][k] - p[self][k]);
    if (r2 < 70 && count < room) list[count++] = j;
  }
  return count;
}

KERNEL double pairs(const float (*p)[3], const long *list, int n) {
  double potential = 0;
  for (int e = 0; e < n; e++) { // remark: its updates in order
    double d[3], r2 = 0;
    for (int k = 0; k < 3; k++) d[k] = p[list[e]][k] - 7.5, r2 += d[k] * d[k];
    if (r2 > 60) continue;
    double r = sqrt(r2 - 1);
    for (int k = 0; k < 3; k++) forces[0][k] += d[k] / r2, forces[list[e] % 5][k] -= d[k] / r2;
    potential = 0.5 * potential + (r == r ? r : 3);
  }
  return potential;
}

KERNEL int best_few(long *best, const float *x, int n, int m) {
  int last = -1, i = 0;
  do { // remark: its updates in order
    float sum = 0;
    for (int j = 0; j < m; j++) sum += x[i + j] * j;
    int k = 3;
    for (; k > 0 && best[k - 1] < (long)sum; k--) best[k] = best[k - 1], last = i;
    best[k] = sum;
  } while (++i < n - m);
  return last;
}

static float points[3000], centres[60], totals[60];
static int members[6];

KERNEL void cluster(int n, int k, int d) {
  for (int i = 0; i < n; i++) { // remark: its updates in order and packed rows
    int at = 0;
    float best = INFINITY;
    for (int j = 0; j < k; j++) {
      float sum = 0;
      for (int t = 0; t < d; t++) sum += fabsf(points[i * d + t] - centres[j * d + t]);
      if (sum < best) best = sum, at = j;
    }
    members[at]++;
    for (int t = 0; t < d; t++) totals[at * d + t] += points[i * d + t];
  }
}

KERNEL void feeds_back(float *x, int n, int m) {
  for (int i = 0; i < n - m; i++) { // missed: outer loop not vectorised
    float sum = 0;
    for (int j = 0; j < m; j++) sum += x[i + j];
    if (sum > 20) x[i + m] = sum / m;
  }
}

// Only the last root is used, but any may set errno.
KERNEL float last_root(int *list, const float *x, int n, int m) {
  float root;
  int count = 0, i = 0;
  do { // missed: outer loop not vectorised
    float sum = 0;
    for (int j = 0; j < m; j++) sum += x[i + j];
    if (sum > 40) list[count++] = i;
    root = sqrtf(i == 1 ? -1 : sum);
  } while (++i < n - m);
  return root;
}

// The rows of a clamped window are told apart from those that it writes.
KERNEL void vertical(float **out, float **in, int rows, int n, int r) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int j = -r; j <= r; j++) {
        int below = y + j < rows - 1 ? y + j : rows - 1;
        sum += in[below > 0 ? below : 0][x];
      }
      out[y][x] = sum / 4;
    }
}

int main(void) {
  for (int n = 7; n < 1000; n = 3 * n + hide(1)) {
    double *p = doubles(3000);
    float *x = bytes(4 * 3000);
    long *list = bytes(8 * n), best[4] = {0};
    for (int i = 0; i < 3000; i++) x[i] = p[i];
    for (int i = 0; i < n; i++) list[i] = next_random() % 1000;
    int *found = ints(n);
    SHOW(printf("%d ", neighbours(found, fenced(p, 24 * n, 1), n, n / 2, n / 4)), found, n);
    errno = 0;
    SHOW(printf("%a ", pairs((void *)x, fenced(list, 8 * n, 1), n)), forces, 5);
    printf("%d\n", errno);
    SHOW(printf("%d ", best_few(best, fenced(x, 4 * n, 1), n, hide(5))), best, 4);
    errno = 0;
    SHOW(printf("%a ", last_root(found, x, n + 3, hide(5))), found, n);
    printf("%d\n", errno);
    memcpy(points, x, sizeof points);
    memcpy(centres, x + 99, sizeof centres);
    SHOW(cluster(n / 3, hide(6), hide(9)), totals, 60);
    SHOW(feeds_back(x, n, hide(3)), x, n);
    float *rows[6];
    for (int y = 0; y < 6; y++) rows[y] = x + y * (n / 2);
    SHOW(vertical(rows + 3, fenced(rows, 3 * sizeof *rows, 1), hide(3), n / 2, hide(2)), x, 3 * n);
    SHOW(vertical(rows + 1, fenced(rows, 3 * sizeof *rows, 0), hide(3), n / 2, hide(2)), x, 3 * n);
  }
}
