// What code compiled for managed mode may call besides the malloc family, which is in abi.h.
#ifndef WEFT_MANAGED_ABI_H
#define WEFT_MANAGED_ABI_H

#include "abi.h"

// The symbols of operator new and operator delete: their parameters, those as arguments, and new's alignment.
#define WEFT_CXX_OPERATORS(NEW, DELETE) \
  NEW(_Znwm, (size_t bytes), (bytes), 1) \
  NEW(_Znam, (size_t bytes), (bytes), 1) \
  NEW(_ZnwmSt11align_val_t, (size_t bytes, size_t align), (bytes, align), align) \
  NEW(_ZnamSt11align_val_t, (size_t bytes, size_t align), (bytes, align), align) \
  DELETE(_ZdlPv, (void *memory), (memory)) \
  DELETE(_ZdaPv, (void *memory), (memory)) \
  DELETE(_ZdlPvm, (void *memory, size_t bytes), (memory, bytes)) \
  DELETE(_ZdaPvm, (void *memory, size_t bytes), (memory, bytes)) \
  DELETE(_ZdlPvSt11align_val_t, (void *memory, size_t align), (memory, align)) \
  DELETE(_ZdaPvSt11align_val_t, (void *memory, size_t align), (memory, align)) \
  DELETE(_ZdlPvmSt11align_val_t, (void *memory, size_t bytes, size_t align), (memory, bytes, align)) \
  DELETE(_ZdaPvmSt11align_val_t, (void *memory, size_t bytes, size_t align), (memory, bytes, align))

// Each has a twin on managed memory, such as weft_rt_managed__Znwm. Those of delete take the host's pointers too.
#define WEFT_NEW_TWIN(symbol, parameters, ...) WEFT_PUBLIC void *weft_rt_managed_##symbol parameters;
#define WEFT_DELETE_TWIN(symbol, parameters, ...) WEFT_PUBLIC void weft_rt_managed_##symbol parameters;
WEFT_CXX_OPERATORS(WEFT_NEW_TWIN, WEFT_DELETE_TWIN)

// A kernel is about to touch these areas, and any part of the allocations that the first `objects` arguments point
// into. What is managed memory among them starts on its way to the card.
WEFT_PUBLIC void weft_rt_gpu_prefetch(struct weft_session *session, const struct weft_footprint *footprint, const int64_t *args,
                                      int64_t objects);

#endif
