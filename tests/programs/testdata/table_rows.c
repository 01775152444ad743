// Rows of dynamic programming, in the styles that people write them.
#include "show.h"
#include <limits.h>
#include <stdint.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN3(a, b, c) ((a) < (b) ? ((a) < (c) ? (a) : (c)) : ((b) < (c) ? (b) : (c)))
enum { N = 90 };

static int min(int a, int b) { return a < b ? a : b; }

APART void edit_table(int n, const char *s, int m, const char *t, int d[][N]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) // remark: prefix scan
      d[i][j] = min(min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + (s[i - 1] != t[j - 1]));
}

APART void edit_row(size_t n, const char *s, size_t m, const char *t, unsigned *row) {
  for (size_t i = 1; i < n; i++) {
    unsigned diagonal = row[0];
    row[0] = i;
    for (size_t j = 1; j < m; j++) { // remark: prefix scan
      unsigned above = row[j];
      row[j] = MIN3(above + 1, row[j - 1] + 1, diagonal + (s[i - 1] == t[j - 1] ? 0 : 1));
      diagonal = above;
    }
  }
}

APART void common(int n, const char *s, int m, const char *t, int *length) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) // remark: prefix scan
      if (i == 0 || j == 0) length[i * m + j] = 0;
      else if (s[i - 1] == t[j - 1]) length[i * m + j] = length[(i - 1) * m + j - 1] + 1;
      else length[i * m + j] = MAX(length[(i - 1) * m + j], length[i * m + j - 1]);
}

APART void common_suffixes(int n, const char *s, int m, const char *t, short **length) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = m - 2; j >= 0; j--) // remark: prefix scan
      if (s[i] == t[j]) length[i][j] = length[i + 1][j + 1] + 1;
      else if (length[i + 1][j] >= length[i][j + 1]) length[i][j] = length[i + 1][j];
      else length[i][j] = length[i][j + 1];
}

// The row above the first is not there.
APART void bordered(int n, const char *s, int m, const char *t, short **d) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) // remark: prefix scan
      if (i == 0) d[i][j] = j;
      else if (j == 0) d[i][j] = i;
      else if (s[i - 1] == t[j - 1]) d[i][j] = d[i - 1][j - 1];
      else d[i][j] = 1 + min(d[i][j - 1], min(d[i - 1][j], d[i - 1][j - 1]));
}

APART long align_locally(int n, const char *s, int m, const char *t, int gap, int *previous, int *current, char *moves) {
  static const int score[4][4] = {{3, -1, -2, -1}, {-1, 4, -1, -3}, {-2, -1, 3, -1}, {-1, -3, -1, 5}};
  int best = 0, row = 0, column = 0;
  for (int i = 1; i < n; i++) {
    for (int j = 1; j < m; j++) { // remark: prefix scan
      int h = previous[j - 1] + score[s[i] & 3][t[j] & 3], move = 1;
      if (previous[j] - gap > h) h = previous[j] - gap, move = 2;
      if (current[j - 1] - gap > h) h = current[j - 1] - gap, move = 3;
      if (h < 0) h = move = 0;
      current[j] = h, moves[i * m + j] = move;
      if (h > best) best = h, row = i, column = j;
    }
    int *swap = previous;
    previous = current, current = swap;
  }
  return best * 10000L + row * 100 + column;
}

// The guess is wrong if a gap costs less to open than to extend.
APART int affine_gaps(int n, const char *s, int m, const char *t, int open, int extend, int *h, int *f) {
  int best = 0;
  for (int i = 1; i < n; i++) {
    int e = INT_MIN / 2, diagonal = 0, left = 0;
    for (int j = 1; j < m; j++) { // remark: prefix scan
      e = MAX(e - extend, left - open);
      f[j] = MAX(f[j] - extend, h[j] - open);
      left = MAX(MAX(diagonal + (s[i] == t[j] ? 5 : -4), 0), MAX(e, f[j]));
      diagonal = h[j], h[j] = left;
      best = MAX(best, left);
    }
  }
  return best;
}

// The sums of a scan overflow where the costs are huge, though those of the loop do not.
APART void cheapest_path(int n, int m, int cost[][N], int total[][N]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) // remark: prefix scan
      total[i][j] = cost[i][j] + min(total[i - 1][j], total[i][j - 1]);
}

// The guess is right only while no sum rounds.
APART void align_floats(int n, const char *s, int m, const char *t, float gap, float h[][N]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) { // remark: prefix scan
      float up = h[i - 1][j] - gap, left = h[i][j - 1] - gap, best = h[i - 1][j - 1] + (s[i] == t[j] ? 1.5f : -1);
      best = MAX(best, up);
      h[i][j] = MAX(best, left);
    }
}

APART void knapsack(int items, const int *weight, int capacity, int *best) {
  for (int i = 0; i < items; i++)
    for (int room = capacity; room >= weight[i]; room--) // remark: far enough
      best[room] = MAX(best[room], best[room - weight[i]] + i);
}

APART void change(int coins, const int *coin, int amount, int *fewest, char *last) {
  for (int c = 0; c < coins; c++)
    for (int a = coin[c]; a <= amount; a++) // remark: far enough
      if (fewest[a - coin[c]] != INT_MAX && fewest[a - coin[c]] + 1 < fewest[a]) fewest[a] = fewest[a - coin[c]] + 1, last[a] = c;
}

// The cell two to the left is in the same vector.
APART void two_back(int n, int m, int d[][N]) {
  for (int i = 1; i < n; i++)
    for (int j = 2; j < m; j++) d[i][j] = min(min(d[i][j - 1] + 2, d[i][j - 2] + 1), d[i - 1][j] + 5);
}

static int table[N][N], costs[N][N], weights[N];
static short shorts[N][N];
static float floats[N][N];
static char s[N], t[N], bytes[N * N];
static long result;

static int roll(int sides) {
  static unsigned state = 1;
  return (int)((state = state * 1103515245 + 12345) >> 16) % sides;
}

static void fill(void) {
  for (int i = 0; i < N; i++) {
    s[i] = roll(4), t[i] = roll(4), weights[i] = roll(40);
    for (int j = 0; j < N; j++) floats[i][j] = shorts[i][j] = table[i][j] = i + j, costs[i][j] = roll(50);
  }
}

static void add_walls(void) {
  for (int j = 20; j < 40; j++) costs[2][j] = INT_MAX - 100000, costs[3][j] = 0;
}

static void clear_amounts(void) {
  for (int a = 1; a < N; a++) table[0][a] = INT_MAX;
}

#define RUN(call) (fill(), call, SHOW(table), SHOW(shorts), SHOW(floats), SHOW(bytes), printf("%ld\n", result))

int main(void) {
  static const int sizes[] = {0, 2, 9, 17, 18, 34, 65, N};
  short *rows[N];
  for (int i = 0; i < N; i++) rows[i] = shorts[i * 7 % N];
  for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
    int n = 40, m = sizes[size];
    RUN(edit_table(n, s, m, t, table));
    RUN(edit_table(n, s, m, (char *)table[9], table));
    RUN(edit_row(n, s, m, t, (unsigned *)table));
    RUN(common(n, s, m, t, *table));
    RUN(common_suffixes(n, s, m, t, rows));
    RUN(bordered(n, s, m, t, rows));
    RUN(result = align_locally(n, s, m, t, 2, table[0], table[1], bytes));
    RUN(result = align_locally(n, s, m, t, 2, table[0], table[0] + 3, bytes));
    RUN(result = affine_gaps(n, s, m, t, 3, 1, table[0], table[1]));
    RUN(result = affine_gaps(n, s, m, t, 1, 3, table[0], table[1]));
    RUN(cheapest_path(n, m, costs, table));
    RUN((add_walls(), cheapest_path(3, m, costs, table)));
    RUN(align_floats(n, s, m, t, 0.5f, floats));
    RUN(align_floats(n, s, m, t, 0.1f, floats));
    RUN(knapsack(n, weights, m, *table));
    RUN((clear_amounts(), change(5, weights, m - 1, *table, bytes)));
    RUN(two_back(n, m, table));
  }
}
