// Step functions work in their callers' sessions, while the host on either side goes on touching the data.
// check: kernels
#include "../gpu.h"

static int total, *hidden;

KERNEL static int add(int *a, int n, int by) {
  if (by == 3) return -1;
  for (int i = 0; i < n; i++) a[i] += by; // remark: runs on the GPU
  return a[by];
}

KERNEL static void peek() { total += hidden[5]; }
KERNEL static void poke(int t) { hidden[t] = total; }

KERNEL static void host_takes_turns(int *a, int n) {
  hidden = a;
  for (int t = 0; t < 6; t++) {
    total += add(a, n, t);
    a[t + 1] = a[n - 1];
    if (t % 2) peek();
    if (t == 4) poke(t);
  }
}

struct Weights {
  int of[40];
};

KERNEL static void weigh(int *a, int n, Weights w) {
  int own[40];
  for (int k = 0; k < 40; k++) own[k] = w.of[k] += k;
  for (int i = 0; i < n; i++) a[i] = a[i] % 1000 + w.of[i % 40] + own[i % 7]; // remark: runs on the GPU
}

KERNEL static void other_frame(int *a, int n, int t) {
  int own[90];
  for (int k = 0; k < 90; k++) own[k] = t;
  for (int i = 0; i < n; i++) a[i] += own[i % 90];
}

KERNEL static void growing_frame(int *a, int n) {
  int *own = (int *)__builtin_alloca(n * sizeof *own);
  for (int i = 0; i < n; i++) own[i] = a[i] % 77;
  for (int i = 0; i < n; i++) a[i] = own[n - 1 - i];
}

KERNEL static void frames_come_and_go(int *a, int n) {
  Weights w = {};
  for (int t = 0; t < 4; t++) {
    add(w.of, hide(40), t);
    weigh(a, n, w);
    growing_frame(a, n);
    other_frame(a, n, t);
  }
}

KERNEL static void permute(int *index, int n, int by) {
  for (int i = 0; i < n; i++) index[i] = (index[i] + by) % n / 2 + by;
}

KERNEL static void gather(double *__restrict y, const double *__restrict x, const int *index, int n) {
  for (int i = 0; i < n; i++) y[i] += x[index[i]]; // remark: runs on the GPU
}

KERNEL static void another_kernel_writes_indices(double *y, const double *x, int *index, int n) {
  for (int t = 0; t < 4; t++) {
    gather(y, x, index, n);
    permute(index, n, 15 * t);
  }
}

KERNEL static int chase(const int *__restrict next, int *other, int n) {
  int at = next[0] % n;
  for (int k = 0; k < next[1] % 9; k++) at = next[at] % n;
  for (int i = 0; i < n; i++) other[i] += at;
  return at;
}

KERNEL static void reads_restricted(int *a, int *other, int n) {
  for (int t = 4; t < 8; t++) {
    add(a, n, t);
    total += chase(a, other, n);
  }
}

KERNEL static int *make(int n, int t) {
  int *p = (int *)malloc(n * sizeof *p);
  for (int i = 0; i < n; i++) p[i] = 2 * i + t; // remark: runs on the GPU
  return p;
}

KERNEL static void takes_fresh_memory(int *a, int n) {
  for (int t = 0; t < 4; t++) {
    int *p = make(n, t);
    a[t] = p[7];
    free(p);
  }
}

KERNEL static void may_throw(int *a, int n, int t) {
  for (int i = 0; i < n; i++) a[i] ^= i + t;
  if (t == 2) throw t;
}

KERNEL static void catches(int *a, int n) {
  for (int t = 0; t < 5; t++) {
    try {
      may_throw(a, n, t);
    } catch (int thrown) {
      a[0] = a[n - 1] + thrown;
    }
  }
}

KERNEL static void leaves_early(int *a, int n) {
  for (int t = 4; t < 9; t++)
    if (add(a, n, t) < 0 || t == 6) return;
}

int main() {
  int n = hide(100), *a = ints(n);
  double *y = doubles(n);
  SHOW(host_takes_turns(a, n), a, n);
  printf("%d\n", total);
  SHOW(frames_come_and_go(a, n), a, n);
  SHOW(another_kernel_writes_indices(y, doubles(2 * n), indices(n, 9), n), y, n);
  int *b = ints(n), *other = ints(n);
  SHOW(reads_restricted(b, other, n), other, n);
  SHOW(takes_fresh_memory(a, n), a, n);
  SHOW(catches(a, n), a, n);
  SHOW(leaves_early(a, n), a, n);
}
