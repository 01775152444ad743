/* Folds an array by divide and conquer, and flags any value that had to be clipped.
   Stands for recursion whose leaves write a shared status word two calls down. */
#include <cilk/cilk.h>
#include <stdint.h>
#include <stdio.h>

#define N 1024

typedef struct { int limit, clipped; } Context;

static int clip(Context *ctx, int v) {
  if (v <= ctx->limit)
    return v;
  ctx->clipped = 1; // race
  return ctx->limit;
}

static uint64_t leaf(Context *ctx, const int *a, int n) {
  uint64_t h = 0;
  for (int i = 0; i < n; i++)
    h = h * 1099511628211ULL + clip(ctx, a[i]);
  return h;
}

static uint64_t fold(Context *ctx, const int *a, int n) {
  if (n <= 16)
    return leaf(ctx, a, n);
  uint64_t left = cilk_spawn fold(ctx, a, n / 2);
  uint64_t right = fold(ctx, a + n / 2, n - n / 2);
  cilk_sync;
  return left * 31 + right;
}

int main(void) {
  static int a[N];
  Context ctx = {990, 0};
  for (int i = 0; i < N; i++)
    a[i] = i * 389 % 1000;
  uint64_t h = fold(&ctx, a, N);
  printf("clipped %d hash %016llx\n", ctx.clipped, (unsigned long long)h);
  return 0;
}
// report: race on byte 4 of the local variable 'ctx'{{\n +}}declared at {{\S+}}:36 in main
// report: write at {{\S+}}:14:{{\d+}} in clip{{\n +}}called from {{\S+}}:21:{{\d+}} in leaf{{\n +}}called from {{\S+}}:27:{{\d+}} in fold
// report: spawned at {{\S+}}:28:{{\d+}} in fold{{\n}}
