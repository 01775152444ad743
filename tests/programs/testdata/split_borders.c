// Clamped, periodic and guarded borders, at sizes that leave an interior and sizes that do not.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void life(unsigned char *out, const unsigned char *in, int h, int w) {
  for (int y = 0; y < h; y++) // remark: runs in parallel
    for (int x = 0; x < w; x++) { // remark: at its borders
      int alive = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) alive += in[(y + dy + h) % h * w + (x + dx + w) % w] & 1;
      out[y * w + x] = alive;
    }
}

KERNEL void blur(double *out, const double *in, int h, int w, int r) {
  for (int y = 0; y < h; y++) // remark: runs in parallel
    for (int x = 0; x < w; x++) { // remark: at its borders
      double sum = 0;
      for (int d = -r; d <= r; d++) {
        int at = x + d;
        if (at < 0) at = 0;
        if (at >= w) at = w - 1;
        sum += in[y * w + at];
      }
      out[y * w + x] = sum;
    }
}

KERNEL void guarded(int *out, const int *in, int h, int w) {
  for (int y = 0; y < h; y++) // remark: runs in parallel
    for (int x = w - 1; x >= 0; x--) // remark: at its borders
      if (y == 0 || x < 2 || y == h - 1 || x == w - 1) out[y * w + x] = 7;
      else out[y * w + x] = in[y * w + x - 2] + in[y * w + x + 1] - in[(y + 1) * w + x];
}

static const int toward[5] = {0, 1, -1, 2, -2};

KERNEL void stream(int *out, const int *in, int n) {
  for (int x = 0; x < n; x++) // remark: at its borders
    for (int q = 0; q < 5; q++) out[x * 5 + q] = in[(x + toward[q] + 2 * n) % n * 5 + q];
}

// The mask wraps only if n is a power of two.
KERNEL void masked(int *out, const int *in, size_t n) {
  for (size_t i = 0; i < n; i++) // remark: at its borders
    out[i] = in[(i - 1) & (n - 1)] - in[(i + 1) & (n - 1)];
}

KERNEL void ring(int *out, const int *in, unsigned n) {
  for (unsigned i = 0; i < n; i++) // remark: at its borders
    out[i] = in[i > 0 ? i - 1 : n - 1] - in[i == n - 1 ? 0 : i + 1] + in[(i + n - 1) % n];
}

KERNEL void narrow(int *out, const int *in, uint8_t n) {
  for (uint8_t i = 0; i < n; i++) // remark: at its borders
    out[i] = in[(i + 1) % n] - in[(uint8_t)(i - 1) < n ? i - 1 : 0];
}

// In place and in steps of two, with a sum and an index that outlive the loop.
KERNEL int spins(int *s, int n, int first, int shift) {
  int i, energy = 0;
  for (i = first & 1; i < n; i += 2) // remark: at its borders
    energy += s[i] = (s[(i + shift) % n] + s[(i + n - 1) % n]) % 1000;
  return energy + i;
}

KERNEL void bottom_tested(int *out, const int *in, int n) {
  int i = 0;
  do out[i] = in[(i + 1) % n]; // remark: at its borders
  while (++i < n);
}

int main(void) {
  enum { MOST = 2000 };
  int *a = ints(MOST), *b = ints(MOST);
  double *x = doubles(MOST), *y = doubles(MOST);
  static const int sizes[] = {0, 1, 2, 3, 4, 5, 37, 64, 255};
  for (volatile int i = 0; i < 9; i++) {
    int n = sizes[i], h = hide(5);
    SHOW(life((unsigned char *)a, (unsigned char *)b, h, n), a, MOST);
    for (volatile int r = -1; r < 9; r += 2) SHOW(blur(x, y, h, n, r), x, MOST);
    SHOW(blur(x, x, h, n, hide(2)), x, MOST);
    SHOW(guarded(a, b, h, n), a, MOST);
    SHOW(stream(a, b, n), a, MOST);
    SHOW(masked(a, b, n), a, MOST);
    SHOW(ring(a, b, n), a, MOST);
    SHOW(ring(a + 1, a, n / 16), a, MOST);
    SHOW(narrow(a, b, n), a, MOST);
    for (volatile int shift = 0; shift < 80; shift += 13) SHOW(printf("%d\n", spins(b, n, shift % 2, shift)), b, MOST);
    if (n > 0) SHOW(bottom_tested(a, b, n), a, MOST);
  }
}
