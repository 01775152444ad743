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

static inline bool is_device(CUdevice device) { return device >= 0 && device < settings.devices; }

// Returns -1 for an attribute that is not simulated.
int device_attribute(CUdevice device, CUdevice_attribute attribute);

// driver_async.c
// Notes an asynchronous copy, which has just been made, to or from the host's bytes.
void queue_copy(void *host, size_t size, bool to_host);
// Completes the queued copies that a new one of these bytes comes after.
CUresult order_copy(const void *host, size_t size);
CUresult finish_copies(void);

// Streams cannot be created, but the default one has three names.
static inline bool is_stream(CUstream stream) { return (uintptr_t)stream <= 2; }
