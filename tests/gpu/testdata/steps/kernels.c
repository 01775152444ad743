#include "steps.h"

#include <string.h>

void smooth(const double *restrict a, double *restrict b, int n) {
  INSIDE(i, j) b[i * n + j] = FLAT(a);
  for (int i = 1; i < 4; i++) b[i * n] = b[i * n + 1];
}

void copy_back(double *a, const double *b, int n) {
  INSIDE(i, j) a[i * n + j] = b[i * n + j];
  memcpy(a, b + n, n * sizeof *a);
}

void gather(Mesh *m) {
  for (int i = 0; i < m->nodes; i++) {
    m->flow[i] = 0;
    for (int k = 0; k < 4; k++) m->flow[i] += m->heat[m->link[4 * i + k]] - m->heat[i];
  }
  for (int i = 0; i < m->nodes; i++) m->heat[i] += m->flow[i] / 8;
}

static double field[1000];
static int used;

void load(const double *a, int count) { memcpy(field, a, (used = count) * sizeof *a); }
void save(double *a) { memcpy(a, field, used * sizeof *a); }

void decay(void) {
  for (int i = 0; i < used; i++) field[i] = field[i] / 2 + i;
}

void blend(double *w, const double *x, const double *y, int n) {
  for (int i = 0; i < n; i++) w[i] = x[i] + y[i] / 2;
}

void sweep(double ***box, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k++) box[i][j][k] += box[i][j][k - 1] / 4;
}
