// Histograms and scratch arrays, of which each task gets a copy.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void count(short *bins, const unsigned char *data, int n) {
  for (int i = 0; i < n; i++) bins[data[i]] += 3000; // remark: a reduction into 'bins'
}

KERNEL void bucket(int *bins, int count, const int *data, int n) {
  for (int i = 0; i < n; i++) { // remark: a reduction into 'bins'
    int bin = data[i] / 10 - 20;
    if (bin < 0) bin = 0;
    if (bin >= count) bin = count - 1;
    bins[bin]++;
  }
}

KERNEL void rank(int *out, int *bins, const unsigned char *data, int n) {
  for (int i = 0; i < n; i++) out[i] = bins[data[i]]++; // missed: may write the same 'bins[data[i]]'
}

KERNEL void scratch(int *out, int *row, int n, int filled, int used) {
  for (int i = 0; i < n; i++) { // remark: private copies of 'row'
    for (int j = 0; j < filled; j++) row[j] = i + j;
    for (int j = 0; j < used; j++) out[i] += row[j] * j % 7;
  }
}

KERNEL void scratch_tested_last(int *out, int *row, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: private copies of 'row'
    int j = 0;
    do row[j] = i ^ j;
    while (++j < m);
    for (j = 0; j < m; j++) out[i] += row[m - 1 - j] * j % 7;
  }
}

KERNEL void leftover(int *out, int *row, int n, int m) {
  for (int i = 0; i < n; i++) { // missed: all iterations share 'row[j]'
    for (int j = 0; j < m; j++)
      if ((i + j) % 3) row[j] = i;
    out[i] = row[i % m];
  }
}

int main(void) {
  int n = hide(900), *out = ints(n), *row = ints(256);
  unsigned char *data = bytes(n);
  short *bins = bytes(256 * sizeof *bins), *few = bytes(8 * sizeof *few);
  SHOW(count(bins, data, n), bins, 256);
  SHOW(count(bins, (unsigned char *)bins, n / 2), bins, 256);
  for (int i = 0; i < n; i++) data[i] %= 8;
  SHOW(count(few, data, n), few, 8);
  SHOW(bucket(row, hide(50), out, n), row, 256);
  SHOW(rank(out, row, data, n), out, n);
  for (int m = 0; m < 12; m += 5) {
    SHOW(scratch(out, row, n, m, hide(5)), out, n);
    show("row", row, 256 * sizeof *row);
    SHOW(scratch(out, out + 7, n, m, m), out, n);
    SHOW(scratch_tested_last(out, row, n, m), out, n);
    show("row", row, 256 * sizeof *row);
    SHOW(leftover(out, row, n, m + 1), out, n);
  }
}
