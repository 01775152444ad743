// What all the driver's entry points do first.
#pragma once

#include "support.h"

#define EXPORT __attribute__((visibility("default")))

enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };

// Takes the driver's lock until the entry point returns, and returns from it if it cannot go ahead.
#define ENTER(need)                                                              \
  __attribute__((cleanup(leave_driver))) CUresult refusal = enter_driver(__func__, need); \
  if (refusal) return refusal

CUresult enter_driver(const char *entry, enum need need);
void leave_driver(const CUresult *refusal);

// Makes every later call in the context fail, as a fault in a kernel does.
void break_context(CUresult result);

// Streams cannot be created, but the default one has three names.
static inline bool is_stream(CUstream stream) { return (uintptr_t)stream <= 2; }
