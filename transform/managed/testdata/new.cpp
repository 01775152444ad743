// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport -lstdc++
#include "support/support.h"

// The linker may keep another file's copy, which knows only the library's delete.
inline void dispose(int *p) { delete[] p; }

static int *make() { return new int[2]{}; } // MISSED: it may be allocated before main
static int *early = make();

int main() {
  int *array = new int[2]{}; // REMARK: moved the result of 'new'
  int *one = new int(3);     // REMARK: moved the result of 'new'
  int *unreached = new int(4);
  KERNEL(array[1] = *one); // REMARK: 0 unmarked
  printf("%d %d\n", array[1], *unreached);
  delete[] array;
  delete one;
  delete unreached;
  printf("%d leaked\n", live_blocks());

  int *given = new int[2]{}; // MISSED: code outside the module may free it
  KERNEL(given[1] = 1);      // REMARK: 1 unmarked
  dispose(given);
  KERNEL(early[1] = 1); // REMARK: 2 unmarked
}
// CHECK: call noalias noundef nonnull ptr @weft_rt_managed__Znam
// CHECK: call noalias noundef nonnull ptr @weft_rt_managed__Znwm
// CHECK: call noalias noundef nonnull ptr @_Znwm
