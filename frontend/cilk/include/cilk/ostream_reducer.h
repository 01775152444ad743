/* cilk::ostream_reducer<Char>, a stream whose output comes in serial order. */
#ifndef __WEFT_OSTREAM_REDUCER_H
#define __WEFT_OSTREAM_REDUCER_H

#include <cilk/weft_markers.h>

#ifdef __cplusplus
#include <new>
#include <ostream>
#include <sstream>

namespace cilk {

// The leftmost view writes through to a stream. Any other keeps its text until it is folded, and starts
// with the default format.
template <class _Char, class _Traits = std::char_traits<_Char>> class ostream_view : public std::basic_ostream<_Char, _Traits> {
  typedef std::basic_ostream<_Char, _Traits> _Stream;
  std::basic_stringbuf<_Char, _Traits> __kept;

public:
  ostream_view() : _Stream(nullptr) { this->rdbuf(&__kept); }

  ostream_view(const _Stream &__target) : _Stream(__target.rdbuf()) {
    this->flags(__target.flags());
    this->setstate(__target.rdstate());
  }

  void reduce(ostream_view *__right) {
    const auto __text = __right->__kept.str();
    this->write(__text.data(), static_cast<std::streamsize>(__text.size()));
  }

  static void identity(void *__view) { ::new (__view) ostream_view; }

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
