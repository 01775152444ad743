// Nothing says when a variable dies, so all tables keep their dead objects, and the youngest at an address counts.
#include "objects.h"
#include "shadow.h"
#include "trie.h"

#include <link.h>

static _Atomic(struct weft_race_module *) modules;

// A local variable goes in the slot for its address. Threads may overwrite each other's, which only loses a name.
enum { SLOTS = 1 << 20 };
static struct local {
  _Atomic uintptr_t start;
  _Atomic uint64_t size, birth;
  _Atomic(const struct weft_race_site *) site;
} locals[SLOTS];
static WEFT_RACE_LOCAL uint64_t local_births;

// The trie only numbers the addresses at which blocks have started.
static struct weft_trie starts;
static struct {
  struct block {
    uint64_t size, birth;
    weft_context allocated;
    bool live;
  } *at;
  size_t capacity;
  uint64_t births;
} blocks;

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

void weft_rt_race_register(struct weft_race_module *module) {
  module->next = GET(modules);
  while (!atomic_compare_exchange_weak(&modules, &module->next, module)) {
  }
}

void weft_rt_race_variable(const struct weft_race_site *site, const void *start, uint64_t size) {
  struct local *slot = &locals[(uintptr_t)start % SLOTS];
  SET(slot->start, (uintptr_t)start);
  SET(slot->size, size);
  SET(slot->birth, ++local_births);
  SET(slot->site, site);
  weft_note_stack();
  if (weft_rt_race_strand.owner) weft_rt_race_forget((uintptr_t)start, size);
}

static struct block *block_at(const void *start) {
  uint32_t id = weft_rt_race_child(&starts, 0, (uintptr_t)start);
  WEFT_MAKE_ROOM(blocks, id);
  return &blocks.at[id];
}

void weft_rt_race_allocated(weft_context context, struct weft_race_site *site, const void *start, uint64_t size) {
  if (!start || (intptr_t)start == -1) return; // how malloc and mmap fail
  weft_context point = site ? weft_point(context, site) : context;
  if (weft_rt_race_lock()) {
    *block_at(start) = (struct block){size, ++blocks.births, point, true};
    weft_rt_race_unlock();
  }
  if (weft_rt_race_strand.owner) weft_rt_race_forget((uintptr_t)start, size);
}

uint64_t weft_rt_race_retire(const void *start) {
  if (!start || !weft_rt_race_lock()) return 0;
  struct block *block = block_at(start);
  uint64_t size = block->live ? block->size : 0;
  block->live = false;
  weft_rt_race_unlock();
  return size;
}

static struct weft_object global_at(uintptr_t address) {
  for (const struct weft_race_module *m = modules; m; m = m->next)
    for (const struct weft_race_global *g = m->globals; g < m->globals + m->count; g++)
      if (address - (uintptr_t)g->start < g->size) return (struct weft_object){WEFT_GLOBAL, (uintptr_t)g->start, g->size, g->site, 0};
  return (struct weft_object){0};
}

static struct weft_object local_at(uintptr_t address) {
  struct weft_object found = {0};
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  uint64_t youngest = 0;
  for (uintptr_t at = address; at > here && address - at < SLOTS; at--) {
    struct local *slot = &locals[at % SLOTS];
    if (address - GET(slot->start) >= GET(slot->size) || GET(slot->birth) < youngest) continue;
    youngest = GET(slot->birth);
    found = (struct weft_object){WEFT_LOCAL, GET(slot->start), GET(slot->size), GET(slot->site), 0};
  }
  return found;
}

static struct weft_object block_around(uintptr_t address) {
  struct weft_object found = {0};
  if (!weft_rt_race_lock()) return found;
  uint64_t youngest = 0;
  for (uint32_t id = 0; id < starts.count; id++) {
    const struct block *block = &blocks.at[id];
    if (address - starts.at[id].key >= block->size || block->birth < youngest) continue;
    youngest = block->birth;
    found = (struct weft_object){WEFT_BLOCK, (uintptr_t)starts.at[id].key, block->size, NULL, block->allocated};
  }
  weft_rt_race_unlock();
  return found;
}

struct weft_object weft_rt_race_object_at(uintptr_t address) {
  struct weft_object found = global_at(address);
  if (!found.kind) found = local_at(address);
  return found.kind ? found : block_around(address);
}

// The thread-local block in which the last address was found.
static WEFT_RACE_LOCAL struct {
  uintptr_t start, size;
} own;

static int find_own(struct dl_phdr_info *module, size_t size, void *address) {
  (void)size;
  for (int i = 0; module->dlpi_tls_data && i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_TLS || (uintptr_t)address - (uintptr_t)module->dlpi_tls_data >= segment->p_memsz) continue;
    own.start = (uintptr_t)module->dlpi_tls_data;
    own.size = segment->p_memsz;
    return 1;
  }
  return 0;
}

bool weft_rt_race_is_thread_local(uintptr_t address) {
  return address - own.start < own.size || dl_iterate_phdr(find_own, (void *)address);
}
