// Recurrences over intervals, in the styles that people write them. Each runs at sizes around those of the tiles.
#include "show.h"
#include <limits.h>
#include <stdlib.h>

#define MAX(a, b) ((a) >= (b) ? (a) : (b))
enum { N = 150 };

APART void fold(int n, const char *bases, int pairs[N][N]) {
  for (int i = n - 1; i >= 0; i--) // remark: over intervals
    for (int j = i + 1; j < n; j++) {
      if (j - 1 >= 0) pairs[i][j] = MAX(pairs[i][j], pairs[i][j - 1]);
      if (i + 1 < n) pairs[i][j] = MAX(pairs[i][j], pairs[i + 1][j]);
      if (i < j - 1) pairs[i][j] = MAX(pairs[i][j], pairs[i + 1][j - 1] + ((bases[i] + bases[j] & 3) == 3));
      for (int k = i + 1; k < j; k++) pairs[i][j] = MAX(pairs[i][j], pairs[i][k] + pairs[k + 1][j]);
    }
}

// Of equal costs, the first must win.
APART void chain(int n, const int *p, int *cost, int *split) {
  for (int length = 2; length <= n; length++) // remark: over intervals
    for (int i = 0; i < n - length + 1; i++) {
      int j = i + length - 1;
      cost[i * n + j] = INT_MAX;
      for (int k = i; k < j; k++) {
        int q = cost[i * n + k] + cost[(k + 1) * n + j] + p[i] * p[k + 1] * p[j + 1];
        if (q < cost[i * n + j]) cost[i * n + j] = q, split[i * n + j] = k;
      }
    }
}

// Here the last must, and k counts down.
APART void balloons(size_t n, const int *p, long **best, int **last) {
  for (size_t j = 2; j < n; j++) // remark: over intervals
    for (long i = j - 2; i >= 0; i--) {
      long most = 0;
      int at = -1;
      for (long k = j - 1; k > i; k--) {
        long coins = best[i][k] + best[k][j] + (long)p[i] * p[k] * p[j];
        if (coins >= most) most = coins, at = k;
      }
      best[i][j] = most, last[i][j] = at;
    }
}

APART void search_tree(int n, const int *p, int cost[n][n], int weight[n][n]) {
  for (int length = 2; length <= n; length++) // remark: over intervals
    for (int i = 0; i + length <= n; i++) {
      int j = i + length - 1;
      weight[i][j] = weight[i][j - 1] % 1000 + p[j];
      cost[i][j] = INT_MAX;
      for (int r = i; r <= j; r++) {
        int c = (r > i ? cost[i][r - 1] : 0) + (r < j ? cost[r + 1][j] : 0) + weight[i][j];
        if (c < cost[i][j]) cost[i][j] = c;
      }
    }
}

APART void triangulate(int n, const double *x, double area[][N]) {
  for (int gap = 2; gap < n; gap++) // remark: over intervals
    for (int i = 0, j = gap; j < n; i++, j++) {
      double least = INFINITY;
      for (int k = i + 1; k < j; k++) {
        double total = area[i][k] + area[k][j] + fabs((x[k] - x[i]) * (x[j] - x[k]));
        if (total < least) least = total;
      }
      area[i][j] = least;
    }
}

// The table is by length and start.
APART void parse(int n, unsigned ways[][N]) {
  for (int length = 2; length <= n; length++) // remark: over intervals
    for (int start = 0; start + length <= n; start++)
      for (int left = 1; left < length; left++) ways[length - 1][start] += ways[left - 1][start] * ways[length - left - 1][start + left];
}

APART void recognise(int n, unsigned char symbols[][N]) {
  for (int i = n - 2; i >= 0; i--) // remark: over intervals
    for (int j = i + 1; j < n; j++) {
      unsigned char found = 0;
      for (int k = i; k < j; k++) found ^= symbols[i][k] >> 1 & symbols[k + 1][j];
      symbols[i][j] += found;
    }
}

// The sums that the test rules out would overflow.
APART void merge(int n, const int *p, int cost[][N]) {
  for (int i = n - 1; i >= 0; i--) // remark: over intervals
    for (int j = i; j < n; j++) {
      if (i == j) {
        cost[i][j] = p[i];
        continue;
      }
      int least = INT_MAX;
      for (int k = i; k < j; k++)
        if (cost[i][k] != INT_MAX && cost[k + 1][j] != INT_MAX && cost[i][k] + cost[k + 1][j] < least) least = cost[i][k] + cost[k + 1][j];
      cost[i][j] = p[i] == p[j] || least == INT_MAX ? INT_MAX : least + p[j];
    }
}

// Only a test can tell that the pointers to the rows of partner exist.
APART void pair_up(int n, const int *bases, long **most, int **partner) {
  for (int span = 5; span < n; span++) // remark: over intervals
    for (int i = 0; i + span < n; i++) {
      int j = i + span;
      most[i][j] = most[i][j - 1];
      for (int k = i; k < j - 4; k++)
        if (bases[k] + bases[j] == 5) {
          long pairs = (k > i ? most[i][k - 1] : 0) + 1 + most[k + 1][j - 1];
          if (pairs > most[i][j]) most[i][j] = pairs, partner[i][j] = k;
        }
    }
}

// The rows below are not done yet, so this order matters.
APART void too_early(int n, int t[][N]) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++) t[i][j] = MAX(t[i][j], (t[i][k] + t[k + 1][j]) % 1000);
}

static int table[N][N], other[N][N], p[N + 1];
static long wide[N][N];
static double area[N][N], x[N];
static unsigned char bytes[N][N];

static int roll(int sides) {
  static unsigned state = 1;
  return (int)((state = state * 1103515245 + 12345) >> 16) % sides;
}

static void fill(void) {
  for (int i = 0; i < N; i++) {
    p[i] = 1 + roll(4), x[i] = roll(1000) / 7.0;
    for (int j = 0; j < N; j++) table[i][j] = roll(9), other[i][j] = roll(9), wide[i][j] = roll(3), area[i][j] = 0, bytes[i][j] = roll(256);
  }
}

#define RUN(call) (fill(), call, SHOW(table), SHOW(other), SHOW(wide), SHOW(area), SHOW(bytes))

int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 17, 34, 64, 67, 131, N};
  long *rows[N];
  int *splits[N];
  for (int i = 0; i < N; i++) rows[i] = wide[i * 7 % N], splits[i] = other[i];
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
    int n = sizes[s];
    RUN(fold(n, (char *)bytes, table));
    RUN(fold(n, (char *)table[3], table));
    RUN(chain(n, p, *table, *other));
    RUN(balloons(n, p, rows, splits));
    if (n) RUN(search_tree(n, p, (void *)table, (void *)other));
    RUN(triangulate(n, x, area));
    RUN(parse(n, (void *)table));
    RUN(recognise(n, bytes));
    RUN(merge(n, p, table));
    RUN(pair_up(n, p, rows, splits));
    RUN(pair_up(n, (int[N]){0}, rows, NULL));
    RUN(too_early(n, table));
  }
  rows[40] = rows[41];
  RUN(balloons(45, p, rows, splits));
}
