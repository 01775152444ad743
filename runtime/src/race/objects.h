// The variables and blocks of the program, by address.
#ifndef WEFT_RACE_OBJECTS_H
#define WEFT_RACE_OBJECTS_H

#include "race_abi.h"

struct weft_object {
  enum { WEFT_UNKNOWN_OBJECT, WEFT_GLOBAL, WEFT_LOCAL, WEFT_BLOCK } kind;
  uintptr_t start;
  uint64_t size;
  const struct weft_race_site *declared; // for a variable
  weft_context allocated;                // for a block
};

// Finds the youngest object that holds an address. It is slow.
struct weft_object weft_rt_race_object_at(uintptr_t address);

// Notes the end of a block, and returns its size, or 0 if it is not known.
uint64_t weft_rt_race_retire(const void *start);

// Reports whether an address is in a thread-local variable of the caller.
bool weft_rt_race_is_thread_local(uintptr_t address);

#endif
