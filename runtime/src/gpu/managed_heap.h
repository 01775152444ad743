// The heap of managed memory.
#ifndef WEFT_MANAGED_HEAP_H
#define WEFT_MANAGED_HEAP_H

#include "extent.h"

// The driver is ready, and align is a power of two. Returns null if there is no room, or the
// driver has failed.
void *weft_rt_heap_allocate(size_t bytes, size_t align);

// Both return false or 0 if the memory is not this heap's.
bool weft_rt_heap_free(void *memory);
size_t weft_rt_heap_size(const void *memory);

// The block that an address is in, or no bytes.
struct weft_extent weft_rt_heap_block(const void *inside);

// Starts moving to the card the part of e that is managed memory.
void weft_rt_heap_prefetch(struct weft_extent e);

enum weft_share { WEFT_NONE, WEFT_SOME, WEFT_ALL };

// These two are weak, so that a program that only copies does not link the allocator.
enum weft_share weft_rt_heap_share(struct weft_extent e) __attribute__((weak, visibility("hidden")));
bool weft_rt_nothing_on_host(void) __attribute__((weak, visibility("hidden")));

// How much of e is managed memory.
static inline enum weft_share weft_managed_share(struct weft_extent e) {
  return weft_rt_heap_share ? weft_rt_heap_share(e) : WEFT_NONE;
}

// Whether all that was asked for in managed memory is there.
static inline bool weft_managed_complete(void) { return weft_rt_nothing_on_host && weft_rt_nothing_on_host(); }

#endif
