/* Measures the work and span of parts of a program; see docs/cilktools.md. Without -fcilktool, all are zero and
   nothing is printed. */
#ifndef __WEFT_CILKSCALE_H
#define __WEFT_CILKSCALE_H

#include <stdint.h>

typedef int64_t raw_duration_t;
typedef struct wsp_t {
  raw_duration_t work, span, bspan;
} wsp_t;

#ifdef __cplusplus
#include <fstream>
#include <iostream>
extern "C" {
#define __WEFT_WSP inline
#else
#define __WEFT_WSP static __inline__
#endif

__attribute__((__nothrow__)) void weft_rt_scale_now(wsp_t *__measure);
__attribute__((__nothrow__)) void weft_rt_scale_format(const wsp_t *__measure, const char *__separator, char *__text);
__attribute__((__nothrow__)) void weft_rt_scale_dump(const wsp_t *__measure, const char *__tag);

__WEFT_WSP wsp_t wsp_zero(void) {
  wsp_t __zero = {0, 0, 0};
  return __zero;
}

/* From the start of the program up to here. */
__WEFT_WSP wsp_t wsp_getworkspan(void) {
  wsp_t __now = {0, 0, 0};
#ifdef __cilkscale__
  weft_rt_scale_now(&__now);
#endif
  return __now;
}

__WEFT_WSP wsp_t wsp_add(wsp_t __x, wsp_t __y) {
  __x.work += __y.work;
  __x.span += __y.span;
  __x.bspan += __y.bspan;
  return __x;
}

__WEFT_WSP wsp_t wsp_sub(wsp_t __x, wsp_t __y) {
  __x.work -= __y.work;
  __x.span -= __y.span;
  __x.bspan -= __y.bspan;
  return __x;
}

/* Adds a row to the output. */
__WEFT_WSP void wsp_dump(wsp_t __measure, const char *__tag) {
#ifdef __cilkscale__
  weft_rt_scale_dump(&__measure, __tag);
#else
  (void)__measure;
  (void)__tag;
#endif
}

#ifdef __cplusplus
}

inline wsp_t operator+(wsp_t __x, const wsp_t &__y) noexcept { return wsp_add(__x, __y); }
inline wsp_t operator-(wsp_t __x, const wsp_t &__y) noexcept { return wsp_sub(__x, __y); }
inline wsp_t &operator+=(wsp_t &__x, const wsp_t &__y) noexcept { return __x = __x + __y; }
inline wsp_t &operator-=(wsp_t &__x, const wsp_t &__y) noexcept { return __x = __x - __y; }

inline std::ostream &operator<<(std::ostream &__stream, const wsp_t &__measure) {
#ifdef __cilkscale__
  char __text[128];
  weft_rt_scale_format(&__measure, ", ", __text);
  __stream << __text;
#else
  (void)__measure;
#endif
  return __stream;
}

inline std::ofstream &operator<<(std::ofstream &__stream, const wsp_t &__measure) {
  static_cast<std::ostream &>(__stream) << __measure;
  return __stream;
}
#endif

#undef __WEFT_WSP
#endif
