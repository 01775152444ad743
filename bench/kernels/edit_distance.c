// Levenshtein's distance from one string to each of several others, with the whole table kept.
#include "kernel.h"

static int min(int a, int b) { return a < b ? a : b; }

static int edit_distance(int n, const char *s, int m, const char *t, int cost[n + 1][m + 1]) {
  for (int i = 0; i <= n; i++) cost[i][0] = i;
  for (int j = 0; j <= m; j++) cost[0][j] = j;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      cost[i][j] = min(min(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (s[i - 1] != t[j - 1]));
  return cost[n][m];
}

static char *random_dna(int length) {
  char *s = zeros(length, 1);
  for (int i = 0; i < length; i++) s[i] = "ACGT"[(int)(4 * uniform())];
  return s;
}

int main(int argc, char **argv) {
  int count = SIZE(3, 40), n = SIZE(90, 3000), m = SIZE(77, 3200);
  char *query = random_dna(n), *texts = random_dna(count * m);
  void *cost = zeros(n + 1, sizeof(int[m + 1]));
  int *distances = zeros(count, sizeof *distances);
  TIMED(for (int i = 0; i < count; i++) distances[i] = edit_distance(n, query, m, texts + i * m, cost));
  print_hash("distances", distances, count * sizeof *distances);
  print_hash("cost", cost, sizeof(int[n + 1][m + 1]));
}
