/* What the rewrite of reducers uses. A shape is a string that says what leads from an address to a reducer. */
#ifndef __WEFT_REDUCERS_H
#define __WEFT_REDUCERS_H

#ifdef __cplusplus
extern "C" {
#endif

#define __WEFT_MONOID __weft_u64 __size, void (*__identity)(void *), void (*__reduce)(void *, void *)

/* The serial elision mentions this, to have the two functions checked and counted as used. */
int(__weft_callbacks)(void (*__identity)(void *), void (*__reduce)(void *, void *));

/* A local reducer, and one of static storage. */
__WEFT_MARKER void __weft_reducer(const volatile void *__reducer, __WEFT_MONOID);
__WEFT_MARKER void __weft_reducer_cleanup(const volatile void **__reducer);
__WEFT_MARKER void __weft_declare(const volatile void *__variable, __WEFT_MONOID, const char *__shape);

/* These return their pointers: that of a cast, of __builtin_addressof, and the operand of a star. */
__WEFT_MARKER void *__weft_typed(const volatile void *__pointer, __WEFT_MONOID, const char *__shape);
__WEFT_MARKER void *__weft_leftmost(const volatile void *__pointer);
__WEFT_MARKER void *__weft_pointee(const volatile void *__pointer);

__WEFT_MARKER void weft_rt_reducers_begin(void *, __weft_u64, __weft_u64, __weft_u64, __weft_u64, __weft_u64);
__WEFT_MARKER void weft_rt_reducers_end(void *, __weft_u64, __weft_u64, __weft_u64, __weft_u64, __weft_u64);

#ifdef __cplusplus
}

extern "C++" {
namespace __weft {

template <class _Tp, void (*_Identity)(void *), void (*_Reduce)(void *, void *)> struct monoid {
  typedef _Tp view;
  static constexpr __weft_u64 size = sizeof(_Tp);
  static constexpr void (*identity)(void *) = _Identity;
  static constexpr void (*reduce)(void *, void *) = _Reduce;
};

template <class _Tp> _Tp *typed(_Tp *__pointer, __WEFT_MONOID, const char *) noexcept { return __pointer; }
template <class _Tp> constexpr _Tp *leftmost(_Tp *__pointer) noexcept { return __pointer; }
template <class _Tp> constexpr _Tp *pointee(_Tp *__pointer) noexcept { return __pointer; }
inline namespace iterators {
template <class _Tp> constexpr _Tp &&pointee(_Tp &&__iterator) noexcept { return static_cast<_Tp &&>(__iterator); }
} // namespace iterators

typedef void visitor(void *__reducers, __weft_u64 __bytes, __weft_u64 __size);
inline void born(void *__reducers, __weft_u64 __bytes, __weft_u64 __size) { weft_rt_reducers_begin(__reducers, __bytes, __size, 0, 1, 0); }
inline void dead(void *__reducers, __weft_u64 __bytes, __weft_u64 __size) { weft_rt_reducers_end(__reducers, __bytes, __size, 0, 1, 0); }

// The last member of a class that has reducers.
template <class _Members> struct life {
  life() noexcept { _Members::__each(reinterpret_cast<char *>(this), born); }
  life(const life &) noexcept : life() {}
  life &operator=(const life &) noexcept { return *this; }
  ~life() { _Members::__each(reinterpret_cast<char *>(this), dead); }
  constexpr bool operator==(const life &) const noexcept { return true; }
};

// A reducer that is a template argument, as in std::vector<cilk::opadd_reducer<int>>.
template <class _Monoid> class hyperobject {
  typedef typename _Monoid::view _View;
  mutable _View __leftmost;

public:
  template <class... _Args> hyperobject(_Args &&...__args) : __leftmost(static_cast<_Args &&>(__args)...) {
    born(this, sizeof *this, sizeof *this);
  }
  hyperobject(const hyperobject &__other) : hyperobject(static_cast<const _View &>(__other.__reducer())) {}
  ~hyperobject() { dead(this, sizeof *this, sizeof *this); }

#define __WEFT_REFERENCE __attribute__((__annotate__("weft.reducer&", _Monoid::size, _Monoid::identity, _Monoid::reduce)))
  __WEFT_REFERENCE _View &__reducer() const noexcept { return __leftmost; }
  __WEFT_REFERENCE operator _View &() const noexcept { return __leftmost; }
#undef __WEFT_REFERENCE

  _View *operator&() const noexcept { return __builtin_addressof(__reducer()); }
  _View &operator=(const hyperobject &__other) { return __reducer() = __other.__reducer(); }
  _View &operator++() { return ++__reducer(); }
  _View &operator--() { return --__reducer(); }
  _View operator++(int) { return __reducer()++; }
  _View operator--(int) { return __reducer()--; }
#define __WEFT_ASSIGNMENT(op) \
  template <class _Tp> _View &operator op(const _Tp &__value) { return __reducer() op __value; }
  __WEFT_ASSIGNMENT(=) __WEFT_ASSIGNMENT(+=) __WEFT_ASSIGNMENT(-=) __WEFT_ASSIGNMENT(*=) __WEFT_ASSIGNMENT(/=) __WEFT_ASSIGNMENT(%=)
  __WEFT_ASSIGNMENT(&=) __WEFT_ASSIGNMENT(|=) __WEFT_ASSIGNMENT(^=) __WEFT_ASSIGNMENT(<<=) __WEFT_ASSIGNMENT(>>=)
#undef __WEFT_ASSIGNMENT
};

// These give the view of a hyperobject, and anything else as it is: before a dot, before an arrow, and to printf.
template <class _Tp> constexpr _Tp &&viewed(_Tp &&__object) noexcept { return static_cast<_Tp &&>(__object); }
template <class _Monoid> typename _Monoid::view &viewed(hyperobject<_Monoid> &__object) noexcept { return __object; }
template <class _Monoid> const typename _Monoid::view &viewed(const hyperobject<_Monoid> &__object) noexcept { return __object; }
template <class _Tp> constexpr _Tp &&viewing(_Tp &&__pointer, long) noexcept { return static_cast<_Tp &&>(__pointer); }
template <class _Tp> auto viewing(_Tp &&__pointer, int) -> decltype(&__pointer->__reducer()) { return &*__pointer; }
template <class _Tp> const _Tp &unwrapped(const _Tp &__value) noexcept { return __value; }
template <class _Monoid> typename _Monoid::view unwrapped(const hyperobject<_Monoid> &__object) { return __object.__reducer(); }

} // namespace __weft
}
#endif

#undef __WEFT_MONOID
#endif
