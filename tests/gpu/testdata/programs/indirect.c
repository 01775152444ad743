// Addresses that come from memory: index arrays, which the loop or the host may change, and tables of rows.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

KERNEL void sparse(double *restrict y, const int *row, const int *column, const double *x, int n) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    double sum = 0;
    for (int k = row[i]; k != row[i + 1]; k++) sum += x[column[k]];
    y[i] = sum;
  }
}

KERNEL void scatter(int *out, const unsigned short *to, int n) {
  cilk_for (int i = 0; i < n; i++) out[to[i]] = i; // remark: runs on the GPU
}

KERNEL void changed_by_loop(int *out, int *index, const int *a, int n) {
  cilk_for (int i = 0; i < n; i++) {
    index[i] += 500;
    out[i] = a[index[i]];
    out[i] += a[index[i] + 1];
  }
}

KERNEL void changed_between(int *restrict out, int *restrict index, const int *restrict a, int n) {
  for (int t = 0; t < 4; t++) {
    for (int i = 0; i < n; i++) out[i] += a[index[i]]; // remark: runs on the GPU
    if (t & 1) index[hide(t)] = 799 - t;
    else
      for (int i = 0; i < n; i++) index[i] += 200;
  }
}

KERNEL void rows(int *out, int **table, int n, int width) {
  cilk_for (int i = 0; i < n; i++) { // remark: runs on the GPU
    out[i] = 0;
    if (table[i])
      for (int j = 0; j < width; j++) out[i] += table[i][j];
  }
}

KERNEL void add_rows(int **to, int **from, int n, int width) {
  for (int i = 0; i < n; i++) // remark: runs on the GPU
    for (int j = 0; j < width; j++) to[i][j] += from[i][j];
}

struct span {
  short length;
  int *data;
};

KERNEL void spans(int *out, const struct span *s, int n) {
  cilk_for (int i = 0; i < n; i++) // remark: runs on the GPU
    for (int j = 0; j < s[i].length; j++) out[i] += s[i].data[j];
}

int main(void) {
  int n = hide(60), *a = ints(1000), *out = ints(1000), *row = ints(n + 1);
  for (int i = 0; i <= n; i++) row[i] = i ? row[i - 1] + row[i] % 4 : 3;
  double *y = doubles(n);
  SHOW(sparse(y, row, indices(row[n], 500), doubles(500), n), y, n);
  unsigned short to[60];
  for (int i = 0; i < n; i++) to[i] = 40000 + i * 37 % 61;
  SHOW(scatter(out - 39900, to, n), out, 1000);
  SHOW(changed_by_loop(out, indices(n, 100), a, n), out, n);
  SHOW(changed_between(out, indices(n, 100), a, n), out, n);

  int *table[60], *shared[60], *sparse_table[60];
  struct span s[60];
  for (int i = 0; i < n; i++) {
    table[i] = ints(9), shared[i] = a + i % 3, sparse_table[i] = i % 4 ? table[i] : NULL;
    s[i] = (struct span){i % 4 ? i % 9 : 0, sparse_table[i]};
  }
  SHOW(add_rows(table, shared, n, 9), table[7], 9);
  SHOW(add_rows(shared, table, n, 9), a, 20);
  SHOW(rows(out, sparse_table, n, 9), out, n);
  SHOW(spans(out, s, n), out, n);
  memset(sparse_table, 0, sizeof sparse_table);
  SHOW(rows(out, sparse_table, n, 9), out, n);
}
