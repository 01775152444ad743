// Scratch memory comes from the kernel, since the program may have replaced malloc, or a signal handler
// may have interrupted it. To map pages and fault them in is slow, so a released block stays in a table
// for the next nest, and one compare-and-swap claims it.
//
// A handler that jumps out of a nest, or a thread that is cancelled in one, releases nothing. So the
// table also has the blocks that are in use, with the frames that took them, and a search that fails
// first takes back those whose frames are gone.
#include "../abi.h"
#include "../system/host.h"
#include "../system/stack.h"
#include "../system/system.h"

enum {
  HEADER = 64, // a cache line
  SLOTS = 256,
  SMALLEST = 16 << 10,
  LARGEST_KEPT = 32 << 20,
  MOST_KEPT = 64 << 20,         // in blocks that are idle when another is mapped
  KEPT_UNDER_LIMIT = 256 << 10, // in all blocks; glibc's heap may have as much to spare
};

enum { NOBODY, SOME_THREAD };

struct slot {
  _Alignas(64) atomic_int owner; // a thread's id
  _Atomic size_t size;           // 0 if it has no block
  struct header *_Atomic block;
  _Atomic uintptr_t frame, site; // of the owner's call
};

struct header {
  struct slot *slot; // null if the table was full
  size_t size;
};

static struct slot slots[SLOTS];
static atomic_uint slots_used;

#define GET(x) atomic_load_explicit(&(x), memory_order_relaxed)
#define SET(x, value) atomic_store_explicit(&(x), value, memory_order_relaxed)

struct caller {
  int thread;
  uintptr_t frame, site;
};

static bool claim(struct slot *slot, int from, struct caller caller) {
  if (GET(slot->owner) != from || !atomic_compare_exchange_strong(&slot->owner, &from, caller.thread)) return false;
  SET(slot->frame, caller.frame);
  SET(slot->site, caller.site);
  return true;
}

static void disown(struct slot *slot) { atomic_store_explicit(&slot->owner, NOBODY, memory_order_release); }

// Finds an idle slot with a block of that size, or with none if size is 0.
static struct slot *claim_idle(size_t size, unsigned among, struct caller caller) {
  for (struct slot *slot = slots; slot < slots + among; slot++) {
    if (GET(slot->size) != size || !claim(slot, NOBODY, caller)) continue;
    if (GET(slot->size) == size) return slot;
    disown(slot);
  }
  return NULL;
}

static void empty(struct slot *slot) {
  if (GET(slot->size)) weft_rt_unmap(GET(slot->block), GET(slot->size));
  SET(slot->size, 0);
  disown(slot);
}

// A function releases its blocks before it returns, and before it comes to the same call again.
static bool is_orphan(const struct slot *slot, int owner, struct caller caller) {
  if (owner != caller.thread) return !weft_rt_thread_exists(owner);
  uintptr_t frame = GET(slot->frame);
  if (frame > caller.frame || (frame == caller.frame && GET(slot->site) != caller.site)) return false;
  struct weft_stack stack = weft_rt_find_stack();
  return stack.kind != WEFT_FOREIGN_STACK && weft_stack_holds(stack, frame) && !weft_rt_may_be_in_handler(stack);
}

static size_t idle_room(size_t wanted) {
  if (!weft_rt_memory_is_limited()) return MOST_KEPT;
  return wanted < KEPT_UNDER_LIMIT ? KEPT_UNDER_LIMIT - wanted : 0;
}

static void make_room(size_t wanted, struct caller caller) {
  size_t room = idle_room(wanted);
  for (struct slot *slot = slots; slot < slots + slots_used; slot++) {
    int owner = slot->owner;
    size_t size = GET(slot->size);
    if (owner == NOBODY && size <= room && slot < slots + SLOTS / 2) // which leaves slots for new blocks
      room -= size;
    else if ((owner == NOBODY || (weft_rt_host_uses_signals() && is_orphan(slot, owner, caller))) && claim(slot, owner, caller))
      empty(slot);
  }
}

__attribute__((noinline)) static struct header *map_block(size_t size, struct caller caller) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  weft_rt_read_limits();
  make_room(size, caller);
  struct header *block = weft_rt_map(size);
  if (block && size > LARGEST_KEPT) weft_rt_prefer_huge_pages(block, size); // each run must fault it in anew
  struct slot *slot = block ? claim_idle(0, SLOTS, caller) : NULL;
  if (block) *block = (struct header){slot, size};
  if (slot) {
    SET(slot->block, block);
    SET(slot->size, size);
    unsigned index = (unsigned)(slot - slots), used = slots_used;
    while (used <= index && !atomic_compare_exchange_weak(&slots_used, &used, index + 1)) {}
  }
  weft_rt_end_critical(&section);
  return block;
}

// Blocks that are kept have few sizes, so that they fit again. Pages that nobody touches cost nothing.
static size_t block_size(size_t bytes) {
  size_t size = SMALLEST;
  while (size < bytes && size < LARGEST_KEPT) size *= 2;
  return size < bytes ? bytes : size;
}

void *weft_rt_scratch(uint64_t bytes) {
  if (bytes > SIZE_MAX / 2) return NULL;
  size_t size = block_size((size_t)bytes + HEADER);
  // The id takes a system call, and serves only to find orphans.
  int thread = weft_rt_host_uses_signals() ? weft_rt_thread_id() : SOME_THREAD;
  struct caller caller = {thread, WEFT_HERE, (uintptr_t)__builtin_return_address(0)};
  struct slot *slot = claim_idle(size, GET(slots_used), caller);
  struct header *block = slot ? GET(slot->block) : map_block(size, caller);
  return block ? (char *)block + HEADER : NULL;
}

__attribute__((noinline)) static void unmap_block(struct header *block) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  if (block->slot)
    empty(block->slot);
  else
    weft_rt_unmap(block, block->size);
  weft_rt_end_critical(&section);
}

static bool may_keep(size_t size) {
  if (size == SMALLEST || !weft_rt_memory_is_limited()) return size <= LARGEST_KEPT;
  size_t total = 0;
  for (struct slot *slot = slots; slot < slots + slots_used; slot++) total += GET(slot->size);
  return total <= KEPT_UNDER_LIMIT;
}

void weft_rt_release(void *memory) {
  if (!memory) return;
  struct header *block = (struct header *)((char *)memory - HEADER);
  if (block->slot && may_keep(block->size))
    disown(block->slot);
  else
    unmap_block(block);
}
