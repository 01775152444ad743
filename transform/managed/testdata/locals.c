// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"
#include <setjmp.h>

static void add(int *p, int n) { KERNEL(for (int i = 0; i < n; i++) p[i] += i); } // REMARK: 0 unmarked

static int fixed(int depth) {
  _Alignas(256) int a[4] = {depth}; // REMARK: moved 'a'
  if ((volatile uintptr_t){(uintptr_t)a} % 256) abort();
  add(a, 4);
  if (depth == 0) return a[3];
  return fixed(depth - 1) + a[0];
}

static int variable(int n) {
  int sum = 0, outer[n], before = live_blocks(); // REMARK: moved 'outer'
  memset(outer, 0, sizeof outer);
  for (int round = 1;; round++) {
    int inner[round * n], unreached[round]; // REMARK: moved 'inner'
    if (live_blocks() > before + 2) abort();
    memset(inner, 0, sizeof inner);
    unreached[round - 1] = round;
    add(inner, round * n), add(outer, n);
    sum += inner[round * n - 1] + unreached[round - 1];
    if (round == 2) continue;
    if (round == 5) goto done;
  }
done:
  return sum + outer[n - 1];
}

static int piled_up(int n) {
  int *all[3];
  for (int i = 0; i < 3; i++) add(all[i] = memset(__builtin_alloca(4 * n), i, 4 * n), n);
  return all[0][1] + all[1][1] + all[2][1];
}

static void in_task(int n, int *result) {
  TASK(int *p = __builtin_alloca(4 * n); memset(p, 0, 4 * n); add(p, n); *result = p[n - 1]); // REMARK: moved 'p'
}

static void in_kernel(int n, int *result) {
  KERNEL(volatile int *p = __builtin_alloca(4 * n); p[1] = 5; *result += p[1]); // REMARK: 0 unmarked
}

static void set(int *p) { KERNEL(*p = 2); } // REMARK: 1 unmarked

static int jumps(void) {
  jmp_buf place;
  int a[2] = {1}; // MISSED: returns twice
  if (setjmp(place)) return 1;
  set(a);
  longjmp(place, 1);
}

static void give_up(jmp_buf place) { longjmp(place, 1); }

static void jumped_over(jmp_buf place) {
  int a[2] = {1}; // MISSED: may leave it by longjmp
  KERNEL(a[1] = 2);
  printf("%d\n", a[opaque(1)]);
  give_up(place);
}

static void catches(void) {
  jmp_buf place;
  if (!setjmp(place)) jumped_over(place);
}

int main(void) {
  int result, before = live_blocks();
  printf("%d %d %d %d\n", fixed(3), variable(opaque(3)), piled_up(opaque(2)), jumps());
  catches();
  in_task(opaque(4), &result);
  in_kernel(opaque(2), &result);
  printf("%d, %d leaked\n", result, live_blocks() - before);
}
// CHECK-LABEL: define internal void @in_kernel
// CHECK: alloca i8
