// Loops whose addresses come from tables. Each runs on data that passes the scan, and on data that fails it.
// check: parallel
// flags: -fweft-disable=polyhedral
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) void
enum { N = 300, LINKS = 5, ROOM = 8, EDGE = 6, PATCHES = 40 };

typedef struct {
  int nodes, *link;
  double *heat, *flow;
} Mesh;

KERNEL gather(Mesh *m) {
  for (int i = 0; i < m->nodes; i++) { // remark: runs in parallel
    m->flow[i] = 0;
    for (int k = 0; k < LINKS; k++) {
      int j = m->link[i * LINKS + k];
      if (j >= 0) m->flow[i] += m->heat[j] / (3 + m->heat[i] * m->heat[i]);
    }
  }
}

KERNEL sparse(int n, const int *start, const int *col, const double *x, double *y) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    double s = 1;
    for (int k = start[i]; k < start[i + 1]; k++) s += 1 / (2 + x[col[k]]);
    y[i] = s;
  }
}

KERNEL bins(int count, const int *filled, const double *x, double *crowd) {
  for (int bin = 0; bin < count; bin++) // remark: runs in parallel
    for (int a = bin * ROOM; a < bin * ROOM + filled[bin]; a++)
      for (int b = 0; b < 20; b++)
        if (x[b] < x[a]) crowd[a] += crowd[a] / (9 + x[b]) + 1;
}

KERNEL permute(int n, const int *to, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[to[i]] = 1 / (1 + x[i]) / (2 + x[i]) / (3 + x[i]); // remark: runs in parallel
}

typedef struct {
  double weight, **cell;
} Patch;

KERNEL patches(int count, const int *live, Patch *pool) {
  for (int n = 0; n < count; n++) { // remark: runs in parallel
    Patch *p = &pool[live[n]];
    for (int r = 1; r < EDGE; r++)
      for (int c = 1; c < EDGE; c++) p->cell[r][c] += 1 / (2 + p->cell[r - 1][c]) / (3 + p->cell[r][c - 1]);
  }
}

// The stores may change the table that their addresses come from, so no scan beforehand can be trusted.
KERNEL chase(int n, int *next, const int *to) {
  for (int i = 0; i < n; i++) next[to[i]] = (to[i] * 7 + 1) % n; // missed: two iterations may write the same
}

// The branch that keeps the table's subscript in range rests on data that the loop writes.
KERNEL guarded(int n, const int *link, const double *x, double *y) {
  for (int i = 0; i < n; i++) { // missed: may overlap
    y[i] = y[i] / 3 - 1;
    if (y[i] > 1e9) y[i] += x[link[i + 100000000]];
  }
}

// Each iteration mends the entry that the next one follows.
KERNEL relay(int n, const long *to, int *entry, const long *far, double *y) {
  for (int i = 0; i < n; i++) { // missed: loop not parallelised
    int *at = entry + to[i];
    y[far[at[0]]] = i;
    at[1] = i + 1;
  }
}

// The first store may end the loop, before the entries that lead nowhere.
KERNEL cut_short(const int *count, const long *to, const long *far, int *y) {
  for (int i = 0; i < count[0]; i++) y[i] = count[far[to[i]]] / 3; // missed: may overlap
}

// Only the scan and the new loop need the start and the step of the second counter.
KERNEL two_counters(int n, long at, long step, const long *to, const double *x, double *y) {
  for (int i = 0; i < n; i++, at += step) y[i] = 1 / (1 + x[to[i] ^ at]); // remark: runs in parallel
}

static long order[] = {1, 2, 3}, nowhere[] = {1, 1L << 44, 1L << 44}, same[] = {0, 1, 2, 3};
static int entries[] = {0, 0, 2000000000, 2000000000, 0}, counts[] = {3, 0, 0};

static double pool[4 * N * ROOM];
static int link[N * LINKS], start[N + 1], table[N];

static void show(void) {
  double sum = 0;
  for (int i = 0; i < 4 * N * ROOM; i++) sum = sum * 0.9999 + pool[i], pool[i] = i * 37 % 101 / 16.0;
  printf("%a\n", sum);
}

int main(void) {
  double *rows[PATCHES][EDGE];
  Patch patch[PATCHES];
  for (int n = 0; n < PATCHES; n++)
    for (int r = 0; r < EDGE; r++) rows[n][r] = pool + (n * EDGE + r) * EDGE, patch[n].cell = rows[n];
  for (int i = 0; i < N * LINKS; i++) link[i] = i * 7919 % N;
  for (int i = 0; i < N; i++) start[i + 1] = start[i] + i % LINKS;
  for (volatile int meet = 0; meet < 2; meet++) {
    double *x = pool + 1, *y = meet ? x + N / 2 : x + N * ROOM;
    show();
    link[7] = -1;
    gather(&(Mesh){N, link, x, y}), show();
    link[7] = 0;
    sparse(N, start, link, x, y), show();
    for (int i = 0; i < N; i++) table[i] = i % (ROOM + 1) + (meet && i == 17);
    bins(N, table, x, x + N * ROOM + ROOM), show();
    for (int i = 0; i < N; i++) table[i] = meet && i == 250 ? table[3] : i * 7 % N;
    permute(N, table, x, x + N), show();
    for (int i = 0; i < PATCHES; i++) table[i] = meet && i == 30 ? table[2] : i * 11 % PATCHES;
    patches(PATCHES, table, patch), show();
    chase(PATCHES, table, table);
    guarded(N, link, x, y);
    printf("%d\n", table[5]);
  }
  volatile int few = 3;
  long *volatile tables[] = {order, nowhere, same};
  int *volatile count = counts;
  relay(few, tables[0], entries, tables[2], pool);
  cut_short(count, tables[1], tables[2], count);
  two_counters(few, few, few, tables[0], pool + N, pool + 2 * N);
  printf("%d\n", counts[0]);
  show();
}
