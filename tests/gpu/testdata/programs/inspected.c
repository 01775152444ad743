// Loops that are parallel only by what an inspector finds. Its verdict is kept, and must not outlive what it rests on.
// check: kernels
#include "../gpu.h"

typedef struct {
  double *from, *to;
  int *link, nodes;
} Mesh;

KERNEL static void gather(Mesh *m, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m->nodes; i++) { // remark: runs on the GPU
      m->to[i] = m->to[i] / 2;
      for (int k = 0; k < 3; k++) m->to[i] += m->from[m->link[3 * i + k]];
    }
    if (t == 2) m->link[3 * (m->nodes - 1)] += m->nodes; // now the last node may read an earlier one's result
  }
}

KERNEL static void bins(int count, int *filled, float *restrict x, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int bin = 0; bin < count; bin++) // remark: runs on the GPU
      for (int a = bin * 8; a < bin * 8 + filled[bin]; a++) x[a] = x[a] / 2 + bin;
    for (int bin = 0; bin < count; bin++) filled[bin] += t; // soon they spill into each other
  }
}

KERNEL static void sweep(double ***box, int n) {
  double line[16];
  for (int i = 0; i < n; i++) // remark: runs on the GPU
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) line[k] = box[i][j][k];
      for (int k = 1; k < n; k++) box[i][j][k] = line[k] - line[k - 1] / 4;
    }
}

typedef struct {
  int depth;
  double **cell;
} Patch;

KERNEL static void patches(Patch *pool, const int *live, int count, int edge) {
  for (int n = 0; n < count; n++) { // remark: runs on the GPU
    Patch *p = &pool[live[n]];
    double fresh[edge][edge];
    for (int r = 0; r < edge; r++)
      for (int c = 0; c < edge; c++) fresh[r][c] = p->cell[c][r] + p->depth;
    for (int r = 0; r < edge; r++)
      for (int c = 0; c < edge; c++) p->cell[r][c] = fresh[r][c];
  }
}

KERNEL static void tally(long *restrict counts, const int *key, int n) {
  for (int i = 0; i < n; i++) counts[key[i]]++; // remark: runs on the GPU
}

int main(void) {
  int n = hide(50), edge = hide(6), each = edge * (edge + 1);
  double *both = doubles(2 * n);
  Mesh m = {both, both + n, indices(3 * n, n - 1), n};
  SHOW(gather(&m, hide(5)), both, 2 * n);

  long *counts = calloc(9, sizeof *counts);
  SHOW(tally(counts, indices(n, 9), n), counts, 9);
  free(counts);

  float *x = floats(8 * n + 64);
  SHOW(bins(n, indices(n, 6), x, hide(5)), x, 8 * n + 64);

  double *memory = doubles(edge * each), **box[6];
  Patch pool[6];
  for (int i = 0; i < edge; i++) pool[i] = (Patch){i, box[i] = table_and_rows(memory + i * each, edge)};
  sweep(box, edge);
  patches(pool, (int[]){4, 0, 2}, hide(3), edge);
  patches(pool, (int[]){1, 5, 1}, hide(3), edge);
  for (int i = 0; i < edge; i++) SHOW((void)0, box[i][0], edge * edge);
}
