// Sums that feed a choice, in the lanes of vectors: packed rows, searches with ties and NaNs, and totals that keep their order.
// flags: -fweft-disable=polyhedral,split-loops,parallelize
#include "edges.h"

KERNEL float assign(int *label, const float *p, const float *centres, int n, int k, int d) {
  float inertia = 0;
  for (int i = 0; i < n; i++) { // remark: packed rows
    float best = 1e9f;
    int at = -1;
    for (int j = 0; j < k; j++) {
      float sum = 0;
      for (int t = 0; t < d; t++) sum += (p[i * d + t] - centres[j * d + t]) * (p[i * d + t] - centres[j * d + t]);
      if (sum < best) best = sum, at = j;
    }
    label[i] = at;
    inertia += best / 3;
  }
  return inertia;
}

// The rows from `live` on do not exist.
KERNEL void close_by(int *restrict count, float **rows, int n, int live, int d) {
  for (int i = 0; i < n; i++) { // remark: packed rows
    int found = 0;
    for (int j = 0; j < live; j++) {
      if (j == i || i >= live) continue;
      float sum = 0;
      for (int t = 0; t < d; t++) sum += rows[i][t] * rows[j][t];
      found += sum > 2.0f * d;
    }
    count[i] = found;
  }
}

KERNEL int match(const uint8_t *text, const uint8_t *pattern, int n, int m) {
  int best = 1 << 30, at = -1;
  for (int x = -5; x < n; x++) { // remark: a reduction of 'best'
    if (x < 0 || x + m > n) continue;
    int sum = 0;
    for (int i = 0; i < m; i++) sum += abs(text[x + i] / 64 - pattern[i] / 64);
    if (sum < best) best = sum, at = x;
  }
  return best * 1000 + at;
}

KERNEL int peak(float *top, const float *x, int n, int m) {
  float best = *top;
  int at = -1;
  for (int i = 0; i < n - m; i++) { // remark: a reduction of 'best'
    float product = x[i] - 2;
    for (int j = 1; j < m; j++) product *= x[i + j] - 2;
    if (product > best) best = product, at = i;
  }
  *top = best;
  return at;
}

KERNEL float total(const float *x, int n, int m) {
  float sum = 0;
  for (int i = 0; i < n; i++) // missed: would change its rounding
    for (int j = 0; j < m; j++) sum += x[i] / (j + 1);
  return sum;
}

static float *small_numbers(int count) {
  float *p = bytes(4 * count + 4);
  for (int i = 0; i < count; i++) p[i] = next_random() % 4;
  return fenced(p, 4 * count, 1);
}

int main(void) {
  for (int n = 5; n < 400; n = 2 * n + hide(1)) {
    int *out = ints(n);
    for (int d = 0; d < 20; d = 2 * d + 3) {
      SHOW(printf("%a ", assign(out, small_numbers(n * d), small_numbers(7 * d), n, hide(7), d)), out, n);
      SHOW(printf("%a ", assign(out, small_numbers(d), NULL, n, hide(0), d)), out, n);
      float *rows[400] = {0}, *all = small_numbers(n * d);
      for (int i = 0; i < n - 3; i++) rows[i] = all + (n - 1 - i) * d;
      SHOW(close_by(out, rows, n, n - 3, d), out, n);
    }
    printf("%d\n", match(fenced(bytes(n), n, 1), bytes(4), n, hide(4)));
    float *x = small_numbers(n), starts[] = {-9, -0.0f, 1, NAN};
    x[n / 2] = NAN;
    for (int i = 0; i < 8; i++) {
      float top = starts[i % 4];
      int at = peak(&top, x, n, hide(i < 4 ? 2 : 21));
      printf("%d %a\n", at, top);
    }
    printf("%a\n", total(small_numbers(n), n, hide(5)));
  }
}
