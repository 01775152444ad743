// Windows in the lanes of vectors: channels, borders, narrow integers and small local arrays.
// flags: -fweft-disable=polyhedral,split-loops,parallelize
#include "edges.h"

static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static inline int least(int a, int b) { return a < b ? a : b; }
static inline int most(int a, int b) { return a > b ? a : b; }

KERNEL void blur(uint8_t *out, const uint8_t *in, int n, int r) {
  int count = r % 2 ? 2 * r + 1 : -r - 1;
  for (int x = 0; x < n; x++) // remark: outer loop vectorised
    for (int c = 0; c < 3; c++) {
      int sum = -200;
      for (int i = -r; i <= r; i++) sum += in[3 * most(least(x + i, n - 1), 0) + c];
      out[3 * x + c] = sum / count + (unsigned)sum % count;
    }
}

KERNEL void channels(uint8_t *restrict out, const uint8_t *in, int rows, int n, int depth, int r) {
  for (int y = 0; y < rows; y += 1 + (out[0] & 0))
    for (int x = 0; x < n; x++) // remark: outer loop vectorised
      for (int c = 0; c < depth; c++) {
        int sum = 0;
        for (int i = -r; i <= r; i++) sum += i * in[(y * n + clamp(x + i, 0, n - 1)) * depth + c];
        out[(y * n + x) * depth + c] = sum;
      }
}

KERNEL void mirrored(int16_t *restrict out, const int16_t *in, int n, int r) {
  for (int x = 0; x < n; x++) { // remark: outer loop vectorised
    int sum = 0;
    for (int i = x - r; i <= x + r; i++) sum = 3 * sum / 4 + in[i < 0 ? -i : i >= n ? 2 * n - 2 - i : i] - in[(i + n) % n];
    out[x] = sum;
  }
}

KERNEL void cropped(uint8_t *restrict out, const uint8_t *in, int n, int r) {
  for (int x = 0; x < n; x++) { // remark: with masks
    int sum = 0;
    for (int i = most(x - r, 0); i <= least(x + r, n - 1); i++) sum += in[3 * i];
    for (int i = -r; i <= r; i++)
      if (x + i >= 0 && x + i < n) sum += in[3 * (x + i) + 2] * in[x + i];
    out[x] = sum;
  }
}

KERNEL void decimate(int16_t *out, const int16_t *in, int n, int taps) {
  for (int x = 0; x < n / 2 - taps; x++) { // remark: outer loop vectorised
    int sum = 0;
    for (int i = 0; i <= taps; i++) sum += in[2 * (x + i)] * in[n - 1 - x - i] >> 8;
    out[x] = sum;
  }
}

KERNEL void median(uint8_t *out, const uint8_t *in, int n, int count) {
  for (int x = 0; x < n - count; x++) { // remark: outer loop vectorised
    uint8_t window[9];
    for (int i = 0; i < count; i++) {
      int j = i;
      for (; j > 0 && window[j - 1] > in[x + i]; j--) window[j] = window[j - 1];
      window[j] = in[x + i];
    }
    out[x] = window[count / 2];
  }
}

KERNEL void mode(uint8_t *out, const uint8_t *in, int n, int count) {
  for (int x = 0; x < n - count; x++) { // remark: outer loop vectorised
    int votes[8] = {0};
    for (int i = 0; i < count; i++)
      if (in[x + i] > 20) votes[in[x + i] % 8]++;
    out[x] = votes[in[x] % 8] + 16 * votes[0];
  }
}

KERNEL void sorted(uint8_t *out, const uint8_t *in, int n, int count) {
  for (int x = 0; x < n - count; x++) { // missed: keeps 'window' in memory of its own
    uint8_t window[300];
    for (int i = 0; i < count; i++) window[i] = in[x + i];
    out[x] = window[in[x] % count];
  }
}

KERNEL void tallies(uint8_t *out, const uint8_t *in, int n, int count) {
  for (int x = 0; x < n - count; x++) { // missed: its local arrays are too large
    long a[64] = {0}, b[64] = {0}, c[64] = {0}, d[64] = {0}, e[64] = {0};
    for (int i = 0; i < count; i++) e[i] = d[in[x + i] % 5]++ + c[in[x + i] % 4]++ + b[in[x + i] % 3]++ + a[in[x + i] % 2]++;
    out[x] = e[in[x] % count];
  }
}

int main(void) {
  for (int n = 9; n < 600; n = 2 * n + hide(1))
    for (int end = 0; end < 2; end++) {
      uint8_t *out = bytes(10 * n);
      int16_t *sound = fenced(bytes(2 * n), 2 * n, end);
      SHOW(blur(out, fenced(bytes(3 * n), 3 * n, end), n, hide(2 + end)), out, 3 * n);
      for (int depth = 1; depth <= 5; depth++)
        SHOW(channels(out, fenced(bytes(2 * depth * n), 2 * depth * n, end), hide(2), n, depth, hide(3)), out, 10 * n);
      SHOW(mirrored((int16_t *)out, sound, n, hide(4)), out, 2 * n);
      SHOW(cropped(out, fenced(bytes(3 * n), 3 * n, end), n, hide(3)), out, n);
      SHOW(decimate((int16_t *)out, sound, n, hide(5)), out, n);
      SHOW(median(out, fenced(bytes(n), n, end), n, hide(9 - end)), out, n);
      SHOW(median(out, out, n, hide(5)), out, n);
      SHOW(mode(out, fenced(bytes(n), n, end), n, hide(7)), out, n);
      SHOW(sorted(out, bytes(n), n, hide(7)), out, n);
      SHOW(tallies(out, bytes(n), n, hide(7)), out, n);
    }
}
