/* Tells the race detector what it cannot see; see docs/cilktools.md. Without -fsanitize=cilk, all this does nothing. */
#ifndef __WEFT_CILKSAN_H
#define __WEFT_CILKSAN_H

#ifdef __cplusplus
extern "C" {
#define __WEFT_SAN inline
#else
#include <stdbool.h>
#define __WEFT_SAN static __inline__
#endif

#ifdef __cilksan__
__attribute__((__nothrow__)) __INT64_TYPE__ weft_rt_race_suspend(__INT64_TYPE__ __change);
__attribute__((__nothrow__)) void weft_rt_race_acquired(const void *__lock, __UINT64_TYPE__ __shared);
__attribute__((__nothrow__)) void weft_rt_race_releasing(const void *__lock);

/* These two nest. */
__WEFT_SAN void __cilksan_disable_checking(void) { weft_rt_race_suspend(1); }
__WEFT_SAN void __cilksan_enable_checking(void) { weft_rt_race_suspend(-1); }
__WEFT_SAN bool __cilksan_is_checking_enabled(void) { return weft_rt_race_suspend(0) <= 0; }

/* Any address can name a lock. */
__WEFT_SAN void __cilksan_acquire_lock(const void *__lock) { weft_rt_race_acquired(__lock, 0); }
__WEFT_SAN void __cilksan_release_lock(const void *__lock) { weft_rt_race_releasing(__lock); }
#else
__WEFT_SAN void __cilksan_disable_checking(void) {}
__WEFT_SAN void __cilksan_enable_checking(void) {}
__WEFT_SAN bool __cilksan_is_checking_enabled(void) { return false; }
__WEFT_SAN void __cilksan_acquire_lock(const void *__lock) { (void)__lock; }
__WEFT_SAN void __cilksan_release_lock(const void *__lock) { (void)__lock; }
#endif

/* All such sections hold one lock. */
__WEFT_SAN void __cilksan_begin_atomic(void) { __cilksan_acquire_lock((const void *)0); }
__WEFT_SAN void __cilksan_end_atomic(void) { __cilksan_release_lock((const void *)0); }

/* A lock needs no registering. */
__WEFT_SAN void __cilksan_register_lock_explicit(const void *__lock) { (void)__lock; }
__WEFT_SAN void __cilksan_unregister_lock_explicit(const void *__lock) { (void)__lock; }

typedef struct Cilksan_fake_mutex {
  int fake_mutex;
} Cilksan_fake_mutex;

#ifdef __cplusplus
}

class Cilksan_fake_lock_guard {
  const void *__lock;

public:
  Cilksan_fake_lock_guard(const void *__mutex) : __lock(__mutex) { __cilksan_acquire_lock(__lock); }
  ~Cilksan_fake_lock_guard() { __cilksan_release_lock(__lock); }
};
#endif

#undef __WEFT_SAN
#endif
