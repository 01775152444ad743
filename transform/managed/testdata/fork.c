// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"
#include <unistd.h>

static int table[4]; // MISSED: the program may fork
int main(void) {
  int *p = malloc(4); // MISSED: the program may fork
  KERNEL(table[1] = *p = 0); // REMARK: 2 unmarked
  if (opaque(0)) fork();
  free(p);
}
// CHECK-NOT: weft_rt_managed
