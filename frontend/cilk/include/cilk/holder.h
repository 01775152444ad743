/* cilk::holder<T>, which gives each strand a T of its own to work in. What it holds lasts until a spawn or a sync. */
#ifndef __WEFT_HOLDER_H
#define __WEFT_HOLDER_H

#include <cilk/weft_markers.h>

#ifdef __cplusplus
#include <new>

namespace cilk {

template <class _Tp> void init(void *__view) { ::new (__view) _Tp(); }
template <class _Tp> void reduce(void *, void *__right) { static_cast<_Tp *>(__right)->~_Tp(); }

template <class _Tp> using holder = _Tp _Hyperobject(init<_Tp>, reduce<_Tp>);

} // namespace cilk
#endif

#endif
