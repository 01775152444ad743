// The host uses, in every way, memory that kernels have left on the device.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>
#include <pthread.h>
#include <setjmp.h>

#define STEP(a, n) for (int i = 0; i < (n); i++) (a)[i] = (a)[i] * 3 % 1009 + i

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

KERNEL void library(int *a, int n) {
  for (int t = 0; t < 6; t++) {
    STEP(a, n); // remark: runs on the GPU
    if (t == 0) qsort(a, n, sizeof *a, compare);
    if (t == 1) memmove(a + 1, a, (n - 1) * sizeof *a);
    if (t == 2) snprintf((char *)a, 4, "%d", a[9]);
    if (t == 3) a[2] = memcmp(a, a + 50, 40) > 0;
    if (t == 4 && a[5] > 0) return;
  }
}

KERNEL void reallocated(int *out, int n) {
  int *a = calloc(n, sizeof *a);
  for (int t = 0; t < 5; t++) {
    STEP(a, n - 9); // remark: runs on the GPU
    out[t] = a[n / 2] + a[n - 1];
    if (t & 1) free(a), a = calloc(n, sizeof *a);
    else a = realloc(a, (n + 1000 * t) * sizeof *a);
  }
  free(a);
}

KERNEL static void fill(int *a, int n, int value) {
  while (n--) a[n] = value + hide(0);
}

// The first kernel's rows lie around a block that it does not use. That changes, and is then reused.
KERNEL void reused_gap(int *out, int n) {
  int *rows[2], *gap;
  rows[0] = calloc(n, sizeof(int)), gap = malloc(n * sizeof(int)), rows[1] = calloc(n, sizeof(int));
  fill(gap, n, 7);
  cilk_for (int i = 0; i < 2; i++) rows[i][0] += i;
  fill(gap, n, 8);
  out[0] = gap[hide(9)];
  free(gap);
  int *fresh = malloc(n * sizeof(int));
  cilk_for (int i = 0; i < n; i++)
    if (i % 3 == 0) fresh[i] = 7;
  out[1] = fresh[hide(9)];
  free(fresh), free(rows[0]), free(rows[1]);
}

KERNEL void punned(int *out, int n) {
  union { float real[64]; int bits[64]; } u;
  for (int i = 0; i < n; i++) u.real[i] = i * 0.3f; // remark: runs on the GPU
  u.bits[hide(3)] ^= 1 << 22;
  for (int i = 0; i < n; i++) out[i] = u.bits[i] >> 3;
}

static jmp_buf escape;
KERNEL static void check(int t) {
  if (t == 2) longjmp(escape, 1);
}

KERNEL void jumps_away(int *restrict a, int n) {
  for (int t = 0; t < 5; t++) {
    STEP(a, n); // remark: runs on the GPU
    check(t);
  }
}

KERNEL static int peek(const int *a) { return a[7]; }

KERNEL void spawns(int *a, int *b, int n) {
  for (int t = 0; t < 2; t++) {
    STEP(a, n);
    int seen = cilk_spawn peek(a);
    STEP(b, n);
    cilk_sync;
    b[t] += seen;
  }
}

static void *in_thread(void *half) {
  int n = hide(50);
  for (int t = 0; t < 3; t++) STEP((int *)half, n); // remark: runs on the GPU
  return NULL;
}

static int last[100];
static void at_exit(void) { show("at exit", last, sizeof last); }

KERNEL void exits(int n) {
  for (int t = 0;; t++) {
    STEP(last, n); // remark: runs on the GPU
    if (t == hide(2)) exit(3);
  }
}

int main(void) {
  int n = hide(100), *a = ints(2 * n);
  SHOW(reused_gap(a, 30 * n), a, 2);
  SHOW(library(a, n), a, n);
  SHOW(reallocated(a, n), a, 5);
  SHOW(punned(a, hide(64)), a, n);
  if (!setjmp(escape)) jumps_away(a, n);
  SHOW(spawns(a, a + n, n), a, 2 * n);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, a + 50);
  in_thread(a);
  SHOW(pthread_join(thread, NULL), a, n);
  atexit(at_exit);
  exits(n);
}
