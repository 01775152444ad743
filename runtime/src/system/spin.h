// Busy waiting, for the few instructions that another thread needs to get out of the way.
#ifndef WEFT_SPIN_H
#define WEFT_SPIN_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { WEFT_CACHE_LINE = 128 }; // or a pair that the hardware fetches together

static inline void weft_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

// Asks for a line that is about to be written, so that its miss overlaps with others.
static inline void weft_prefetch_to_write(const void *address) {
#ifdef __x86_64__
  __asm__("prefetchw (%0)" : : "r"(address)); // clang would need to know the processor
#else
  __builtin_prefetch(address, 1);
#endif
}

static inline bool weft_try_lock(atomic_bool *lock) {
  return !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

// One step of a wait for a lock, after so many others.
static inline void weft_back_off(unsigned spins) {
  enum { SPINS_BEFORE_YIELD = 256 }; // by then the holder has probably lost its CPU
  if (spins < SPINS_BEFORE_YIELD)
    weft_pause();
  else
    sched_yield();
}

static inline void weft_lock(atomic_bool *lock) {
  while (!weft_try_lock(lock))
    for (unsigned spins = 0; atomic_load_explicit(lock, memory_order_relaxed); spins++) weft_back_off(spins);
}

static inline void weft_unlock(atomic_bool *lock) {
  atomic_store_explicit(lock, false, memory_order_release);
}

#endif
