// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"

static void add(int *p) { KERNEL(p[1] += 2); } // REMARK: 0 unmarked
static void fail(int n) { if (n) throw n; }

// Here the unwinder has no reason to stop, and in the next only for a float.
static void without_pad(int n) {
  int *a = (int *)memset(__builtin_alloca(8 * n + 8), 0, 8);
  add(a);
  fail(n);
}

static void other_handler(int n) {
  int *a = (int *)memset(__builtin_alloca(8 * n + 8), 0, 8);
  try {
    add(a);
    without_pad(n);
  } catch (float) {
    puts("wrong");
  }
}

static void with_cleanup(int n) {
  int a[2] = {}; // REMARK: moved 'a'
  struct Say { int *p; ~Say() { printf("%d\n", p[1]); } } say{a};
  add(a);
  other_handler(n);
}

int main() {
  for (int n = 0; n < 2; n++) {
    try {
      with_cleanup(opaque(n));
    } catch (int thrown) {
      printf("caught %d\n", thrown);
    }
    printf("%d leaked\n", live_blocks());
  }
}
