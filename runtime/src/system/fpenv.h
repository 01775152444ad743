// The floating-point environment: modes and sticky exception flags. Where the registers are known
// they are used directly, which is many times quicker than <fenv.h> and needs no libm.
#ifndef WEFT_FPENV_H
#define WEFT_FPENV_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

struct weft_fpenv {
  uint32_t sse_mode;
  uint16_t x87_mode;
  uint32_t flags; // SSE's, and the x87's above them
};

enum { WEFT_FP_FLAGS = 0x3f, WEFT_X87_SHIFT = 8 };

static inline struct weft_fpenv weft_fpenv_get(void) {
  uint32_t mxcsr = 0; // MemorySanitizer may not see what assembly stores
  uint16_t control = 0, status;
  __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                   : "=m"(mxcsr), "=m"(control), "=a"(status)::"memory");
  uint32_t flags = (mxcsr & WEFT_FP_FLAGS) | (uint32_t)(status & WEFT_FP_FLAGS) << WEFT_X87_SHIFT;
  return (struct weft_fpenv){mxcsr & ~(uint32_t)WEFT_FP_FLAGS, control, flags};
}

static inline bool weft_fpenv_in_mode(const struct weft_fpenv *env) {
  uint32_t mxcsr = 0;
  uint16_t control = 0;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mxcsr), "=m"(control)::"memory");
  return (mxcsr & ~(uint32_t)WEFT_FP_FLAGS) == env->sse_mode && control == env->x87_mode;
}

// Reports whether any exception raises a signal.
static inline bool weft_fpenv_traps(void) {
  enum { SSE_MASK_SHIFT = 7 };
  struct weft_fpenv env = weft_fpenv_get();
  return (env.sse_mode >> SSE_MASK_SHIFT & env.x87_mode & WEFT_FP_FLAGS) != WEFT_FP_FLAGS;
}

// Changes the environment from `now` to `next`. Writes are slow, and most would change nothing.
static inline void weft_fpenv_switch(const struct weft_fpenv *now, const struct weft_fpenv *next) {
  uint32_t changed = now->flags ^ next->flags;
  if (now->sse_mode != next->sse_mode || (changed & WEFT_FP_FLAGS)) {
    uint32_t mxcsr = next->sse_mode | (next->flags & WEFT_FP_FLAGS);
    __asm__ volatile("ldmxcsr %0" ::"m"(mxcsr) : "memory");
  }
  if (now->x87_mode != next->x87_mode || changed >> WEFT_X87_SHIFT) {
    struct { uint32_t control, status, rest[5]; } x87 = {0};
    __asm__ volatile("fnstenv %0" : "=m"(x87));
    x87.control = next->x87_mode;
    x87.status = (x87.status & ~0xffu) | next->flags >> WEFT_X87_SHIFT;
    __asm__ volatile("fldenv %0" ::"m"(x87) : "memory");
  }
}

#elif defined(__aarch64__)

struct weft_fpenv {
  uint64_t mode;
  uint32_t flags;
};

static inline struct weft_fpenv weft_fpenv_get(void) {
  uint64_t fpcr, fpsr;
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(fpcr), "=r"(fpsr)::"memory");
  return (struct weft_fpenv){fpcr, (uint32_t)fpsr};
}

static inline bool weft_fpenv_in_mode(const struct weft_fpenv *env) { return weft_fpenv_get().mode == env->mode; }

static inline bool weft_fpenv_traps(void) {
  enum { TRAP_ENABLES = 0x9f00 };
  return weft_fpenv_get().mode & TRAP_ENABLES;
}

static inline void weft_fpenv_switch(const struct weft_fpenv *now, const struct weft_fpenv *next) {
  if (now->mode != next->mode) __asm__ volatile("msr fpcr, %0" ::"r"(next->mode) : "memory");
  if (now->flags != next->flags)
    __asm__ volatile("msr fpsr, %0" ::"r"((uint64_t)next->flags) : "memory");
}

#else

#include <fenv.h>
#include <string.h>

struct weft_fpenv {
  fenv_t mode;
  uint32_t flags;
};

static inline struct weft_fpenv weft_fpenv_get(void) {
  struct weft_fpenv env = {.flags = (uint32_t)fetestexcept(FE_ALL_EXCEPT)};
  fegetenv(&env.mode);
  return env;
}

static inline bool weft_fpenv_traps(void) {
#ifdef __GLIBC__
  return fegetexcept() > 0;
#else
  return false; // there is no function that would enable one
#endif
}

// An fenv_t is opaque, and holds flags too, so this may say no to equal modes.
static inline bool weft_fpenv_in_mode(const struct weft_fpenv *env) {
  struct weft_fpenv now = weft_fpenv_get();
  return memcmp(&now.mode, &env->mode, sizeof now.mode) == 0;
}

static inline void weft_fpenv_switch(const struct weft_fpenv *now, const struct weft_fpenv *next) {
  (void)now;
  fesetenv(&next->mode);
  feraiseexcept((int)next->flags & ~fetestexcept(FE_ALL_EXCEPT));
}

#endif
#endif
