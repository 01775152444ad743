// Tests of pointers that a loop may never use.

#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../abi.h"
#include "../system/host.h"

int64_t weft_rt_among(const void *const *known, int64_t count, const void *callee) {
  for (int64_t i = 0; i < count; i++)
    if (known[i] == callee) return true;
  return false;
}

enum { WORD = 8, SMALLEST_PAGE = 4096 };

// The kernel reads a new signal mask before it looks at what to do with it, and no sandbox forbids this call.
static bool can_read(uintptr_t address) {
  if (address < SMALLEST_PAGE) return false;
  int saved = errno;
  bool readable = syscall(SYS_rt_sigprocmask, -1, address / WORD * WORD, NULL, WORD) < 0 && errno == EINVAL;
  errno = saved;
  return readable;
}

const void *weft_rt_readable(const void *address, uint64_t size) {
  static const char zeros[WORD];
  uintptr_t first = (uintptr_t)address, last = first + size - 1;
  if (can_read(first) && (first / SMALLEST_PAGE == last / SMALLEST_PAGE || can_read(last))) return address;
  return weft_rt_faults_are_handled() ? NULL : zeros;
}

int64_t weft_rt_readable_range(const void *address, int64_t size) {
  uintptr_t first = (uintptr_t)address, end = first + (size > 0 ? (uint64_t)size : 0);
  for (uintptr_t at = first; at < end; at = (at / SMALLEST_PAGE + 1) * SMALLEST_PAGE)
    if (!can_read(at)) return false;
  return first <= end;
}
