// Lets vector code compute in lanes whose results are dropped, and then take back what they raised.

#include "../abi.h"

#if defined(__x86_64__)

#include <xmmintrin.h>

enum { FLAGS = 0x3f, MASK_SHIFT = 7 };

// An exception that is to trap must be noticed even if its flag was raised before.
static uint32_t held(uint32_t before) { return (before & (~(uint32_t)FLAGS | before >> MASK_SHIFT)) | FLAGS << MASK_SHIFT; }

uint64_t weft_rt_hold_flags(void *results) {
  (void)results;
  uint32_t before = _mm_getcsr();
  if (held(before) != before) _mm_setcsr(held(before));
  return before;
}

int64_t weft_rt_resume_flags(uint64_t before, void *results) {
  (void)results;
  uint32_t now = _mm_getcsr();
  if (now != before) _mm_setcsr((uint32_t)before);
  return now != held((uint32_t)before);
}

#elif defined(__aarch64__)

#include "../system/fpenv.h"

enum { FLAGS = 0x9f, ENABLE_SHIFT = 8, MODE_SHIFT = 32 };

static struct weft_fpenv held(struct weft_fpenv before) {
  uint32_t trapping = (uint32_t)(before.mode >> ENABLE_SHIFT) & FLAGS;
  return (struct weft_fpenv){before.mode & ~((uint64_t)FLAGS << ENABLE_SHIFT), before.flags & ~trapping};
}

uint64_t weft_rt_hold_flags(void *results) {
  (void)results;
  struct weft_fpenv before = weft_fpenv_get(), quiet = held(before);
  weft_fpenv_switch(&before, &quiet);
  return before.mode << MODE_SHIFT | before.flags;
}

int64_t weft_rt_resume_flags(uint64_t packed, void *results) {
  (void)results;
  struct weft_fpenv before = {packed >> MODE_SHIFT, (uint32_t)packed}, now = weft_fpenv_get();
  weft_fpenv_switch(&now, &before);
  return now.flags != held(before).flags;
}

#endif
