// C++'s operators new and delete, on the managed heap or else as they were. Only a C++ program links this file.
//
// A program may replace the operators in any of its files, and then they get every call. They also get each request
// that the card has no room for, so the new-handler and std::bad_alloc are theirs to deal with.
#include "managed.h"
#include "managed_abi.h"

#include <stdalign.h>

static void *from_card(size_t bytes, size_t align) {
  return weft_rt_library_new() ? weft_rt_from_card(bytes, align > alignof(max_align_t) ? align : alignof(max_align_t)) : NULL;
}

#define NEW(symbol, parameters, arguments, align) \
  WEFT_PUBLIC void *symbol parameters; \
  void *weft_rt_managed_##symbol parameters { \
    void *memory = from_card(bytes, align); \
    return memory ? memory : weft_rt_on_host(symbol arguments); \
  }

#define DELETE(symbol, parameters, arguments) \
  WEFT_PUBLIC void symbol parameters; \
  void weft_rt_managed_##symbol parameters { \
    if (!weft_rt_to_card(memory)) symbol arguments; \
  }

WEFT_CXX_OPERATORS(NEW, DELETE)
