// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"

static int table[4]; // MISSED: main, which would move it, is in another module
void fill(int i) { KERNEL(table[i] = i); } // REMARK: 1 unmarked
