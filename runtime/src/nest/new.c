// A program may replace operator new, in any of its files, and count on its calls. Only the name of the
// shared object that holds a function tells that it is the library's, so a static one never counts.
#include "../abi.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#define OPERATORS(X) \
  X(_Znwm) X(_Znam) X(_ZdlPv) X(_ZdaPv) X(_ZdlPvm) X(_ZdaPvm) \
  X(_ZnwmSt11align_val_t) X(_ZnamSt11align_val_t) X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t) \
  X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t)
#define DECLARE(name) WEFT_PUBLIC extern void name(void) __attribute__((weak));
OPERATORS(DECLARE)

#pragma weak dladdr

static bool is_the_librarys(void (*function)(void)) {
  Dl_info info;
  const char *file = function && dladdr && dladdr((void *)function, &info) ? strrchr(info.dli_fname, '/') : NULL;
  return file && (strstr(file, "/libstdc++.so") || strstr(file, "/libc++.so") || strstr(file, "/libc++abi.so"));
}

int64_t weft_rt_library_new(void) {
  static atomic_int answer; // one more than it, once it is known
#define TEST(name) &&is_the_librarys(name)
  if (!answer) answer = 1 + (weft_rt_library_heap() OPERATORS(TEST));
  return answer - 1;
}
