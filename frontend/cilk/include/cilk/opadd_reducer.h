/* cilk::opadd_reducer<T>, a reducer for sums. */
#ifndef __WEFT_OPADD_REDUCER_H
#define __WEFT_OPADD_REDUCER_H

#include <cilk/weft_markers.h>

#ifdef __cplusplus
#include <new>

namespace cilk {

template <class _Tp> void zero(void *__view) { ::new (__view) _Tp(); }

template <class _Tp> void plus(void *__left, void *__right) {
  _Tp &__addend = *static_cast<_Tp *>(__right);
  *static_cast<_Tp *>(__left) += __addend;
  __addend.~_Tp();
}

template <class _Tp> using opadd_reducer = _Tp _Hyperobject(zero<_Tp>, plus<_Tp>);

} // namespace cilk
#endif

#endif
