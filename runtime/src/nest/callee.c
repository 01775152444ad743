// The test of a pointer to a function.

#include "../abi.h"

int64_t weft_rt_among(const void *const *known, int64_t count, const void *callee) {
  for (int64_t i = 0; i < count; i++)
    if (known[i] == callee) return true;
  return false;
}
