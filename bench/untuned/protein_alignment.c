// Local alignment with affine gaps and a substitution table, of one query against a small database.
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int substitution[20][20];

static int align(const unsigned char *query, int m, const unsigned char *subject, int n, int *h, int *e) {
  int best = 0;
  for (int j = 0; j <= n; j++) h[j] = e[j] = 0;
  for (int i = 1; i <= m; i++) {
    int diagonal = 0, f = 0;
    for (int j = 1; j <= n; j++) {
      e[j] = MAX(e[j] - 1, h[j] - 11);
      f = MAX(f - 1, h[j - 1] - 11);
      int score = diagonal + substitution[query[i - 1]][subject[j - 1]];
      score = MAX(MAX(score, 0), MAX(e[j], f));
      diagonal = h[j];
      h[j] = score;
      best = MAX(best, score);
    }
  }
  return best;
}

int main(int argc, char **argv) {
  (void)argv; // any argument asks for the small size
  int m = argc > 1 ? 37 : 850, n = argc > 1 ? 45 : 1100, count = argc > 1 ? 5 : 300;
  unsigned char *query = malloc(m), *database = malloc((size_t)count * n);
  int *h = malloc((n + 1) * sizeof *h), *e = malloc((n + 1) * sizeof *e);
  for (int a = 0; a < 20; a++)
    for (int b = 0; b < 20; b++) substitution[a][b] = a == b ? 6 : (a + b) % 5 - 3;
  for (int i = 0; i < m; i++) query[i] = rand() % 20;
  for (int i = 0; i < count * n; i++) database[i] = rand() % 20;
  long total = 0;
  for (int s = 0; s < count; s++) total = total * 3 % 1000003 + align(query, m, database + (size_t)s * n, n, h, e);
  printf("%ld\n", total);
}
