// Outer loops in vectors, whose lanes go different ways.
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL void escape(int *out, int width, int height, int most) {
  for (int row = 0; row < height; row++)
    for (int col = 0; col < width; col++) { // remark: at a time, with masks
      double cr = 2.5 * col / width - 2, ci = 2.0 * row / height - 1, zr = 0, zi = 0;
      int steps = 0;
      while (zr * zr + zi * zi <= 4 && steps < most) {
        double t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci, zr = t, steps++;
      }
      out[row * width + col] = steps;
    }
}

KERNEL void newton(double *out, const double *in, int n) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    double x = in[i] + 1, last;
    do last = x, x = 0.5 * (x + (in[i] + 1) / x);
    while (fabs(x - last) > 1e-9);
    out[i] = x - last + x;
  }
}

KERNEL long collatz(int n) {
  long total = 0;
  for (int i = 1; i <= n; i++) // remark: masks and a reduction of 'total'
    for (uint64_t x = i; x != 1; x = x & 1 ? 3 * x + 1 : x / 2) total++;
  return total;
}

KERNEL void exits(int *out, const int *in, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    int sum = 0, j;
    for (j = 0; j < m; j++) {
      if (in[j] % 7 == i % 7) continue;
      if (j & 1) {
        if (in[j] > 990) break;
        sum += in[j] / (i % 7 - in[j] % 7);
      }
      if (sum > i * 9) goto high;
      if (sum < -i * 9) goto low;
    }
    out[i] = j;
    continue;
  high:
    sum *= 3;
  low:
    out[i] += sum + j;
  }
}

// Each lane stops at the same test, but not in the same round.
KERNEL void skips(int *restrict out, const int *in, int n) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    int j = 0;
    for (;;) {
      j++;
      if ((i + j) % 3 == 0) continue;
      if (in[j] > 700) break;
    }
    out[i] = j;
  }
}

KERNEL void machine(int *out, const int *code, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    unsigned x = i;
    for (int pc = 0; pc < m; pc++) {
      switch (code[pc] % 5) {
      case 0: x += pc; // fall through
      case 1: x *= 3; break;
      case 3: continue;
      default:
        switch (x & 7) {
        case 1: case 5: x ^= code[pc]; break;
        case 2: x = x / (code[pc] + 1); break;
        case 6: out[i] += pc; break;
        default: x >>= 1;
        }
      }
      x++;
    }
    out[i] ^= x;
  }
}

KERNEL void deep(float *out, const int *in, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    float sum = 0;
    int last = -1;
    if (in[i] > 300)
      for (int j = 0; j < in[i] % 5; j++) {
        int k = 0;
        while (k < m && in[k] != in[i] / 2) sum += 0.1f * in[k++];
        if (k == m) break;
        last = k;
      }
    else if (m > 3)
      for (int k = 0; k < m; k++) sum = sum * 0.5f + in[k];
    out[i] = sum + last;
  }
}

// With no lane there, a uniform load or division must not run.
KERNEL void unreached(int *out, const int *absent, int zero, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    unsigned sum = 0;
    for (int j = 0; j < m; j++) sum = sum * 3 + (i + j < 0 ? *absent + j / zero : i);
    out[i] = sum;
  }
}

KERNEL static int find(const int *table, int key, int m) {
  for (int j = 0; j < m; j += 1 + table[j] % 2) // no steps are known, so this has no version of its own
    for (int k = 0; k < j; k += 1 + table[k] % 2)
      if (table[j] + table[k] == key) return j;
  return -1;
}

KERNEL void calls(int *restrict out, const int *in, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: at a time, with masks
    int sum = 0;
    for (int j = 0; j < i % 4; j++) sum += find(in, i + j, m);
    out[i] = sum;
  }
}

int main(void) {
  for (int n = 0; n < 300; n = 3 * n + hide(1)) {
    int *out = ints(n * 9 + 1), *in = ints(n + 200);
    double *x = doubles(n + 1);
    SHOW(escape(out, n, hide(9), hide(70)), out, n * 9);
    SHOW(newton(x, doubles(n + 1), n), x, n);
    printf("%ld\n", collatz(n * 40));
    SHOW(exits(out, in, n, hide(90)), out, n);
    SHOW(skips(out, in, n), out, n);
    SHOW(machine(out, in, n, hide(60)), out, n);
    SHOW(deep((float *)x, in, n, hide(200)), x, n);
    SHOW(unreached(out, (int *)(intptr_t)hide(0), hide(0), n, hide(5)), out, n);
    SHOW(calls(out, in, n, hide(20)), out, n);
  }
}
