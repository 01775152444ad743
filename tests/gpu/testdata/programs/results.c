// Loops that give more than an array: reductions, histograms, last values. Some need scratch arrays.
// check: kernels
#include "../gpu.h"

KERNEL long reductions(const int *a, int n) {
  long sum = 5;
  int least = 1 << 30;
  unsigned char parity = 0;
  for (int i = 0; i < n; i++) sum += a[i], least = a[i] < least ? a[i] : least, parity ^= a[i]; // remark: runs on the GPU
  return sum * least + parity;
}

KERNEL void histograms(int *restrict count, unsigned *restrict most, long *restrict debt, const int *a, int n) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    int bin = a[i] & 15;
    count[bin]++;
    most[bin] = most[bin] > (unsigned)-a[i] ? most[bin] : (unsigned)-a[i];
    debt[bin] -= a[i];
  }
}

KERNEL void narrow_histogram(short *restrict count, const int *a, int n) {
  for (int i = 0; i < n; i++) count[a[i] & 7] += a[i];
}

KERNEL void twice_in_one_bin(int *restrict count, const int *a, int n) {
  for (int i = 0; i < n; i++) {
    count[a[i] & 3] += 2;
    if (a[i] & 4) count[a[i] >> 8 & 3] += a[i];
  }
}

KERNEL int last_value(int *restrict out, const int *a, int n) {
  int last = -1;
  for (int i = 0; i < n; i++) last = a[i] * 2, out[i] = last + 1; // remark: runs on the GPU
  return last;
}

KERNEL void scratch(int *restrict out, const int *a, int n) {
  int window[4];
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    for (int j = 0; j < 4; j++) window[j] = a[i + j] * j;
    out[i] = window[a[i] & 3];
  }
}

KERNEL void outer_scratch(int *restrict out, int *restrict row, const int *a, int n, int width) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < width; j++) row[j] = a[i + j] + j;
    for (int j = 0; j < width; j++) out[i] += row[width - 1 - j] * j;
  }
}

KERNEL int converges(int *restrict a, int n) {
  int rounds = 0;
  for (int moved = 1; moved; rounds++) {
    moved = 0;
    for (int i = 0; i < n; i++) moved |= a[i] > 9, a[i] /= 4; // remark: runs on the GPU
  }
  return rounds;
}

int main(void) {
  int *a = ints(400), *out = ints(400), *count = ints(16), *most = ints(16);
  long *debt = bytes(16 * sizeof *debt);
  for (int i = 0; i < 16; i++) debt[i] = i;
  for (int n = hide(0); n < 400; n = 18 * n + 1) {
    printf("%ld %d\n", reductions(a, n), last_value(out, a, n));
    SHOW(histograms(count, (unsigned *)most, debt, a, n), debt, 16);
    SHOW(narrow_histogram((short *)out, a, n), most, 16);
    SHOW(twice_in_one_bin(count, a, n), count, 16);
    SHOW(scratch(out + 9, a, n), out, 400);
    SHOW(outer_scratch(out, count, a, n, hide(5)), count, 16);
    SHOW(out[0] = converges(out, n), out, 400);
  }
}
