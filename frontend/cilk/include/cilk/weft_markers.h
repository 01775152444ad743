/* What the keywords of Cilk are rewritten to. No marker has a definition: weft replaces each call.
   A site numbers one spawn or loop, and a region the spawns that one sync waits for. The anchor of
   a task is its first variable: clang allocates variables in order, so the task's own follow it. */
#ifndef __WEFT_MARKERS_H
#define __WEFT_MARKERS_H

#ifdef __cplusplus
extern "C" {
typedef bool __weft_bool;
#else
typedef _Bool __weft_bool;
#endif

typedef __INT64_TYPE__ __weft_i64;
typedef __UINT64_TYPE__ __weft_u64;
enum { __weft_llvm_major = __clang_major__ };
/* Results of __builtin_classify_type; those of integers are less. */
enum { __weft_pointer_class = 5, __weft_record_class = 12 };

#define __WEFT_MARKER __attribute__((__nothrow__))

__WEFT_MARKER void __weft_spawn_call(int __site, const void *__anchor, int __region);
/* The two markers that return a truth keep clang from dropping what follows a task that cannot end. */
__WEFT_MARKER __weft_bool __weft_spawn_block(int __site, const void *__anchor, int __region);
/* Returns how far this iteration's control variable is from the first. */
__WEFT_MARKER __weft_i64 __weft_for(int __site, const void *__anchor, __weft_u64 __bound_less_first, __weft_i64 __stride,
                                    int __direction, int __inclusive, int __bytes, int __llvm_major);
__WEFT_MARKER __weft_bool __weft_control(int __site, const volatile void *__variable);
__WEFT_MARKER void __weft_grainsize(int __site, __weft_i64 __grain);
__WEFT_MARKER void __weft_end(int __site, const volatile void *__constructed);
__WEFT_MARKER void __weft_catch(int __site, void *__thrown, __weft_u64 __order, void (*__keep)(void *, __weft_u64));

__WEFT_MARKER void __weft_sync(int __region);
__WEFT_MARKER void __weft_sync_cleanup(const int *__region);

/* Control goes back to the anchor, so the variables that are declared after it will be born again. */
__WEFT_MARKER void __weft_renew(const void *__anchor);

/* In parentheses, because the serial elision defines them as macros. */
__WEFT_MARKER __weft_i64(__weft_workers)(void);
__WEFT_MARKER __weft_i64(__weft_worker_number)(void);

#ifndef __cplusplus
typedef int __weft_dialect_c;
#else
}

#if __cplusplus < 201103L
#error "Cilk needs C++11 or later"
#endif

#ifdef __cpp_exceptions
#include <exception>
#endif

extern "C++" {
namespace __weft {

// The destructor marks where an exception leaves a task.
struct anchor {
  ~anchor();
};
struct called {};

// (call, __weft_called(site)) has the value of the call, and marks which call is the spawned one.
extern "C" __WEFT_MARKER called __weft_called(int __site);
template <class _Tp> __attribute__((__always_inline__, __nodebug__)) inline _Tp operator,(_Tp &&__value, called) {
  return static_cast<_Tp &&>(__value);
}

template <bool> struct integral {};
template <class _Tp, class _Up> __weft_u64 distance(const _Tp &__first, const _Up &__bound, integral<true>) noexcept {
  typedef decltype(__first + __bound) _Common;
  return __weft_u64(_Common(__bound)) - __weft_u64(_Common(__first));
}
template <class _Tp, class _Up> __weft_u64 distance(const _Tp &__first, const _Up &__bound, integral<false>) {
  return __weft_u64(__bound - __first);
}
template <class _Tp, class _Up> __weft_u64 distance(const _Tp &__first, const _Up &__bound) {
  constexpr int __class = __builtin_classify_type(*static_cast<_Tp *>(nullptr));
  return __weft::distance(__first, __bound, integral<__class != __weft_pointer_class && __class != __weft_record_class>());
}

template <class _Tp> auto begin(_Tp &__range) -> decltype(__range.begin()) { return __range.begin(); }
template <class _Tp> auto end(_Tp &__range) -> decltype(__range.end()) { return __range.end(); }
template <class _Tp, __SIZE_TYPE__ _Np> _Tp *begin(_Tp (&__array)[_Np]) noexcept { return __array; }
template <class _Tp, __SIZE_TYPE__ _Np> _Tp *end(_Tp (&__array)[_Np]) noexcept { return __array + _Np; }

#ifndef __cpp_exceptions
typedef int __weft_dialect_cxx;
#else
typedef int __weft_dialect_throwing_cxx;

// Of the exceptions that left the tasks of one region, the first in serial order.
struct thrown {
  std::exception_ptr __first;
  __weft_u64 __order = 0, __spawns = 0;
  bool __locked = false;

  // A task calls this while it handles its exception.
  __attribute__((__cold__, __noinline__)) static void __keep(void *__self, __weft_u64 __order) noexcept {
    thrown &__t = *static_cast<thrown *>(__self);
    std::exception_ptr __other = std::current_exception();
    while (__atomic_test_and_set(&__t.__locked, __ATOMIC_ACQUIRE)) {
    }
    if (!__t.__first || __order < __t.__order) {
      swap(__t.__first, __other);
      __t.__order = __order;
    }
    __atomic_clear(&__t.__locked, __ATOMIC_RELEASE);
  }

  __attribute__((__always_inline__, __nodebug__)) void __check() {
    if (__first)
      __rethrow();
  }

  __attribute__((__cold__, __noinline__, __noreturn__)) void __rethrow() {
    std::exception_ptr __taken;
    swap(__first, __taken);
    std::rethrow_exception(__taken);
  }
};

// Rethrows once a return statement has its value and has synced.
struct check_on_return {
  thrown *__pending;
  __attribute__((__always_inline__, __nodebug__)) ~check_on_return() noexcept(false) {
    if (__pending)
      __pending->__check();
  }
};
#endif

} // namespace __weft
}
#endif

#include <cilk/weft_reducers.h>

#undef __WEFT_MARKER
#endif
