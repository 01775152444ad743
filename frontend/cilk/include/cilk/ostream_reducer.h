/* cilk::ostream_reducer<Char>, a stream whose output comes in serial order. */
#ifndef __WEFT_OSTREAM_REDUCER_H
#define __WEFT_OSTREAM_REDUCER_H

#include <cilk/weft_markers.h>

#ifdef __cplusplus
#include <locale>
#include <new>
#include <ostream>
#include <sstream>

namespace cilk {

// The leftmost view writes through to a stream. Any other keeps its text until it is folded, and starts
// with the format that the stream had when the reducer was made.
template <class _Char, class _Traits = std::char_traits<_Char>> class ostream_view : public std::basic_ostream<_Char, _Traits> {
  typedef std::basic_ostream<_Char, _Traits> _Stream;
  std::basic_stringbuf<_Char, _Traits> __kept;

  // Other strands read this while the leftmost runs, so it never changes.
  struct _Format {
    std::ios_base::fmtflags __flags;
    std::streamsize __precision;
    _Char __fill;
    std::locale __locale;
    explicit _Format(const _Stream &__s) : __flags(__s.flags()), __precision(__s.precision()), __fill(), __locale(__s.getloc()) {
      if (std::has_facet<std::ctype<_Char> >(__locale)) __fill = __s.fill();
    }
  } const __initial;
  bool __has_format = true;

  // weft calls this after each look-up, and finds it by its call in identity.
  static void __weft_inherit(ostream_view *__view, const ostream_view *__reducer) noexcept {
    if (__view->__has_format || !__reducer) return;
    const _Format &__format = __reducer->__initial;
    __view->__has_format = true;
    __view->imbue(__format.__locale);
    __view->flags(__format.__flags);
    __view->precision(__format.__precision);
    if (std::has_facet<std::ctype<_Char> >(__format.__locale)) __view->fill(__format.__fill);
  }

public:
  ostream_view() : _Stream(nullptr), __initial(*this) { this->rdbuf(&__kept); }

  ostream_view(const _Stream &__target) : _Stream(__target.rdbuf()), __initial(__target) {
    this->copyfmt(__target);
    this->setstate(__target.rdstate());
  }

  void reduce(ostream_view *__right) {
    const auto __text = __right->__kept.str();
    this->write(__text.data(), static_cast<std::streamsize>(__text.size()));
  }

  static void identity(void *__view) {
    ostream_view *const __made = ::new (__view) ostream_view;
    __made->__has_format = false;
    __weft_inherit(__made, nullptr);
  }

  static void reduce(void *__left, void *__right) {
    static_cast<ostream_view *>(__left)->reduce(static_cast<ostream_view *>(__right));
    static_cast<ostream_view *>(__right)->~ostream_view();
  }
};

template <class _Char, class _Traits = std::char_traits<_Char>>
using ostream_reducer = ostream_view<_Char, _Traits> _Hyperobject(ostream_view<_Char, _Traits>::identity, ostream_view<_Char, _Traits>::reduce);

} // namespace cilk
#endif

#endif
