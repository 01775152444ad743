// Subscripts that wrap, are clamped or are guarded. Arrays are no larger than they must be.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define GATHER(name, index) \
  KERNEL void name(int *out, const int *a, int n, int k) { cilk_for (int i = 0; i < n; i++) out[i] = index; }

GATHER(narrow, a[(unsigned char)(i + k)] + a[128 + (signed char)(i * k)])          // remark: runs on the GPU
GATHER(wrapping, a[(unsigned)i - 1u + (unsigned)k] + a[(i * 2654435761u) >> 24])   // remark: runs on the GPU
GATHER(clamped, a[MAX(i - k, 0)] - a[MIN(i + k, n - 1)] + a[MIN((unsigned)(i - k), 9u)]) // remark: runs on the GPU
GATHER(guarded, (i >= k ? a[i - k] : 0) + ((unsigned)(i + k) < (unsigned)n ? a[i + k] : 1)) // remark: runs on the GPU
GATHER(divided, a[(i - 100) / k + 100] + a[(i - 100) % k + 100] + a[(unsigned)(i - 9) % n]) // remark: runs on the GPU
GATHER(bitwise, a[(i ^ k) & 255] + a[(i | 5) >> 1] + a[abs(i - 150)] + a[~(-i - 1)]) // remark: runs on the GPU
GATHER(huge_divisor, a[(int)((unsigned)(i - 50) % (unsigned)-k) / 2 + 100])

KERNEL void downwards(int *out, const int *a, unsigned n) {
  for (unsigned i = n; i-- > 0;) out[i] = a[n - 1 - i] * 3; // remark: runs on the GPU
}

KERNEL void pointers(int *out, const int *a, const int *end) {
  for (; a != end; a += 2) *out++ = a[0] - a[1]; // remark: runs on the GPU
}

KERNEL void inner_loops(int *out, const int *a, int n, int step) {
  cilk_for (int i = 0; i < n; i++) { // remark: runs on the GPU
    int sum = 0;
    for (int j = i; j >= 0; j -= step) sum += a[j];
    for (size_t j = n; j != (size_t)i; j--) sum ^= a[j - 1];
    for (const int *p = a + i; p < a + n; p += step) sum += *p;
    out[i] = sum;
  }
}

// The counter starts past its bound, so only the other exit ends the loop.
KERNEL void missed_bound(int *out, const int *a, int n, int limit) {
  cilk_for (int i = 0; i < n; i++) {
    int j = i;
    while (j != limit && a[j] >= 0) j++;
    out[i] = j;
  }
}

KERNEL void stepped_over_bound(int *out, const int *a, int n, long limit) {
  cilk_for (int i = 0; i < n; i++) {
    long j = 0;
    for (; j != limit; j += 2)
      if (a[j] < i - n) break;
    out[i] = j;
  }
}

// The loop may take no step at all, and then nothing is known of its stride.
KERNEL void no_step(int *out, const int *a, int n, int from) {
  cilk_for (int i = 0; i < n; i++) {
    int j = from;
    while (j < i) j += i;
    out[i] = a[j];
  }
}

// Stores that leave gaps, which must keep what the host put there.
KERNEL void gaps(int *out, int n, int width, int pitch) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < width; j++) out[i * pitch + j] = i - j;
}

KERNEL void triangle(int n, int out[n][n]) {
  for (int i = 0; i < n; i++) // remark: runs on the GPU
    for (int j = 0; j <= i; j++) out[i][j] = i + j;
}

KERNEL void overlapping(int *out, const int *a, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] + 1; // remark: runs on the GPU
}

int main(void) {
  int n = hide(300), *a = ints(n), *out = ints(1000), *ended = ints(1000);
  for (int k = 1; k < 90; k += 43) {
    SHOW(narrow(out, a, n, k), out, n);
    SHOW(wrapping(out, a, n - k, k), out, n);
    SHOW(clamped(out, a, n, k), out, n);
    SHOW(guarded(out, a, n, k), out, n);
    SHOW(divided(out, a, n, k), out, n);
    SHOW(bitwise(out, a, n - 20, k), out, n);
    SHOW(huge_divisor(out, a, n, k), out, n);
    SHOW(inner_loops(out, a, 50, k), out, n);
    SHOW(gaps(out, 9, k, 44), out, 1000);
  }
  SHOW(downwards(out, a, n), out, n);
  SHOW(pointers(out, a, a + n), out, n);
  ended[900] = -100;
  SHOW(missed_bound(out, ended, 9, hide(-1)), out, n);
  SHOW(stepped_over_bound(out, ended, 9, hide(7)), out, n);
  SHOW(no_step(out, a, 9, hide(200)), out, n);
  SHOW(triangle(30, (void *)out), out, 1000);
  for (int shift = -n; shift <= n; shift += n / 2) SHOW(overlapping(out + n + shift, out + n, n), out, 1000);
}
