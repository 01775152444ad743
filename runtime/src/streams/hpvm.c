// The memory that an instance of a node allocates for its children.

#include "../system/aligned.h"
#include "hpvm_abi.h"

#include <stdio.h>
#include <stdlib.h>

struct weft_block {
  struct weft_block *next;
  _Alignas(64) char memory[];
};

void weft_rt_graph_fail(const char *message) {
  fprintf(stderr, "weft: error: %s\n", message);
  abort();
}

void *weft_rt_arena_allocate(weft_arena *arena, uint64_t bytes) {
  struct weft_block *block = bytes < SIZE_MAX / 2 ? weft_aligned_alloc(sizeof *block + bytes, _Alignof(struct weft_block)) : NULL;
  if (block == NULL) weft_rt_graph_fail("a dataflow graph is out of memory");
  block->next = atomic_exchange_explicit(arena, block, memory_order_relaxed);
  return block->memory;
}

void weft_rt_arena_release(weft_arena *arena) {
  for (struct weft_block *block = atomic_exchange_explicit(arena, NULL, memory_order_relaxed), *next; block; block = next) {
    next = block->next;
    weft_aligned_free(block);
  }
}
