// Each allocation from the driver is a slab of equal blocks: many of one size class, or a single large
// one. All records are in libc's heap, so that allocating and freeing never pull a page off the card.
#include "managed_heap.h"
#include "driver.h"
#include "pool.h"
#include "snapshot.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  GRAIN = 16,
  CLASSES = 48, // four to each doubling
  MAX_SMALL = 128 << 10,
  MAX_SMALL_ALIGN = 4096,
  FIRST_SLAB = 256 << 10,
  MAX_SLAB = 32 << 20,
  ALWAYS_PREFETCHED = 1 << 20,
};

static const char place[] = "managed memory";

struct slab {
  struct weft_extent extent;
  struct weft_extent prefetched; // covers all that has been
  int64_t first; // block
  size_t block_bytes;
  struct size_class *class; // null for a large block
  struct slab *next, **link; // among those of its class that have room
  uint32_t blocks, carved, freed_count, freed[];
};

struct size_class {
  struct slab *roomy;
  size_t held; // the next slab is as large as the others together
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct size_class classes[CLASSES];
static struct slab **slabs; // by address
static size_t slab_count, slab_capacity, held, most_free;
static atomic_bool in_use;
static bool inherited; // the slabs are plain memory, in a forked child

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }

// The index of the first slab that ends after an address.
static size_t first_past(int64_t address) {
  size_t lo = 0, hi = slab_count;
  while (lo < hi) {
    size_t middle = lo + (hi - lo) / 2;
    if (slabs[middle]->extent.end > address) hi = middle;
    else lo = middle + 1;
  }
  return lo;
}

static struct slab *slab_of(const void *memory) {
  size_t i = first_past(weft_address(memory));
  return i < slab_count && slabs[i]->extent.start <= weft_address(memory) ? slabs[i] : NULL;
}

static bool is_full(const struct slab *s) { return s->carved == s->blocks && !s->freed_count; }
static bool is_unused(const struct slab *s) { return s->carved == s->freed_count; }

// A forked child inherits no managed memory, so it is given a copy.
static struct weft_snapshot *for_child;

static struct weft_extent used_part(size_t i) {
  const struct slab *s = slabs[i];
  return (struct weft_extent){s->first, s->first + (is_unused(s) ? 0 : (int64_t)(s->carved * s->block_bytes))};
}

static void before_fork(void) {
  acquire();
  for_child = slab_count && !inherited ? weft_rt_snapshot_take(used_part, slab_count) : NULL;
}

static void in_parent(void) {
  weft_rt_snapshot_drop(for_child);
  release();
}

static void in_child(void) {
  if (slab_count && !inherited) weft_rt_snapshot_restore(for_child);
  inherited = true;
  release();
}

// The handlers that are added first run closest to the fork, and so the program's own may use its data and allocate.
__attribute__((constructor(101))) static void guard_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

static void enlist(struct slab *s) {
  s->link = &s->class->roomy;
  if ((s->next = *s->link)) s->next->link = &s->next;
  *s->link = s;
}

static void unlist(struct slab *s) {
  if ((*s->link = s->next)) s->next->link = s->link;
}

static void drop_slab(struct slab *s) {
  size_t i = first_past(s->extent.start), bytes = (size_t)weft_length(s->extent);
  memmove(slabs + i, slabs + i + 1, (--slab_count - i) * sizeof *slabs);
  if (s->class) unlist(s), s->class->held -= bytes;
  held -= bytes;
  (void)WEFT_TRY(place, cuMemFree, (CUdeviceptr)s->extent.start);
  free(s);
}

// Gives the driver back all that is idle, and tells whether there was any.
static bool trim(void) {
  size_t before = slab_count;
  for (size_t i = slab_count; i-- > 0;)
    if (is_unused(slabs[i])) drop_slab(slabs[i]);
  return weft_rt_pool_drain(place) || slab_count < before;
}

// The driver grants more than the card holds, which can hang it, and counts as free what no kernel
// has touched yet. So the total is also held to the most that was ever free.
static bool card_has_room(size_t bytes) {
  size_t available, total;
  if (!WEFT_TRY(place, cuMemGetInfo, &available, &total)) return false;
  if (available > most_free) most_free = available;
  return bytes <= available && held + bytes <= most_free;
}

static bool reserve_record(void) {
  if (slab_count < slab_capacity) return true;
  struct slab **more = realloc(slabs, (2 * slab_capacity + 16) * sizeof *slabs);
  if (more) slabs = more, slab_capacity = 2 * slab_capacity + 16;
  return more;
}

static struct slab *add_slab(size_t block_bytes, size_t blocks, size_t align) {
  size_t bytes = block_bytes * blocks + (align > WEFT_DEVICE_ALIGN ? align - WEFT_DEVICE_ALIGN : 0);
  struct slab *s = malloc(sizeof *s + blocks * sizeof *s->freed);
  CUdeviceptr address;
  if (!s || !reserve_record() || !card_has_room(bytes) ||
      !WEFT_TRY(place, cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL)) {
    free(s);
    return NULL;
  }
  int64_t start = (int64_t)address;
  *s = (struct slab){.extent = {start, start + (int64_t)bytes}, .first = (start + (int64_t)align - 1) & -(int64_t)align,
                     .block_bytes = block_bytes, .blocks = (uint32_t)blocks};
  size_t i = first_past(start);
  memmove(slabs + i + 1, slabs + i, (slab_count++ - i) * sizeof *slabs);
  held += bytes;
  return slabs[i] = s;
}

// Rounds *bytes up to its class. That keeps it a multiple of any power of two that it was one of.
static struct size_class *class_of(size_t *bytes) {
  size_t doublings = 0;
  while (*bytes > (size_t)8 * GRAIN << doublings) doublings++;
  size_t step = (size_t)GRAIN << doublings, steps = (*bytes + step - 1) / step;
  *bytes = steps * step;
  return &classes[4 * doublings + steps - 1];
}

static struct slab *small_slab(size_t bytes) {
  struct size_class *class = class_of(&bytes);
  size_t align = (size_t)weft_min((int64_t)(bytes & -bytes), MAX_SMALL_ALIGN);
  size_t blocks = (size_t)weft_min(weft_max((int64_t)class->held, FIRST_SLAB), MAX_SLAB) / bytes;
  for (; !class->roomy && blocks; blocks /= 2) {
    struct slab *s = add_slab(bytes, blocks, align);
    if (!s) continue;
    s->class = class;
    class->held += (size_t)weft_length(s->extent);
    enlist(s);
  }
  return class->roomy;
}

static struct slab *slab_for(size_t bytes, size_t align) {
  size_t rounded = (bytes + align - 1) & -align;
  return rounded <= MAX_SMALL && align <= MAX_SMALL_ALIGN ? small_slab(rounded) : add_slab(bytes, 1, align);
}

static void *carve(struct slab *s) {
  uint32_t block = s->freed_count ? s->freed[--s->freed_count] : s->carved++;
  if (s->class && is_full(s)) unlist(s);
  return weft_pointer(s->first) + block * s->block_bytes;
}

void *weft_rt_heap_allocate(size_t bytes, size_t align) {
  if (!in_use) in_use = true;
  if (bytes > weft_rt_card.memory || align > weft_rt_card.memory) return NULL;
  if (!bytes) bytes = 1;
  acquire();
  struct slab *s = slab_for(bytes, align);
  if (!s && trim()) s = slab_for(bytes, align);
  void *memory = s ? carve(s) : NULL;
  release();
  return memory;
}

static void put_back(struct slab *s, void *memory) {
  size_t offset = (size_t)(weft_address(memory) - s->first), block = offset / s->block_bytes;
  if (offset % s->block_bytes || block >= s->carved || is_unused(s) || (s->freed_count && s->freed[s->freed_count - 1] == block))
    weft_rt_fatal("free of %p, which is not an allocated block of managed memory", memory);
  if (s->class && is_full(s)) enlist(s);
  s->freed[s->freed_count++] = (uint32_t)block;
  bool last_with_room = s->class && s->class->roomy == s && !s->next;
  if (is_unused(s) && !last_with_room) drop_slab(s);
}

bool weft_rt_heap_free(void *memory) {
  if (!in_use) return false;
  acquire();
  struct slab *s = slab_of(memory);
  bool ours = s;
  if (ours) put_back(s, memory);
  release();
  return ours;
}

struct weft_extent weft_rt_heap_block(const void *inside) {
  struct weft_extent block = {0};
  if (!in_use) return block;
  acquire();
  const struct slab *s = slab_of(inside);
  if (s) {
    block.start = weft_address(inside) - (weft_address(inside) - s->first) % (int64_t)s->block_bytes;
    block.end = block.start + (int64_t)s->block_bytes;
  }
  release();
  return block;
}

size_t weft_rt_heap_size(const void *memory) { return (size_t)weft_length(weft_rt_heap_block(memory)); }

// Which side has a page is not known. The call costs about as much as a launch, so a small part is taken to be
// still on the card if it has been sent there before.
void weft_rt_heap_prefetch(struct weft_extent e) {
  if (!in_use || !weft_any(e)) return;
  acquire();
  for (size_t i = first_past(e.start); i < slab_count && slabs[i]->extent.start < e.end; i++) {
    struct slab *s = slabs[i];
    struct weft_extent part = weft_common(s->extent, e);
    int64_t bytes = weft_length(part);
    if (bytes < ALWAYS_PREFETCHED && weft_length(weft_common(part, s->prefetched)) == bytes) continue;
    s->prefetched = weft_cover(s->prefetched, part);
    (void)WEFT_TRY(place, cuMemPrefetchAsync, (CUdeviceptr)part.start, (size_t)bytes, weft_rt_card.device, NULL);
  }
  release();
}

enum weft_share weft_rt_heap_share(struct weft_extent e) {
  if (!in_use || !weft_any(e)) return WEFT_NONE;
  int64_t bytes = 0;
  acquire();
  for (size_t i = first_past(e.start); i < slab_count && slabs[i]->extent.start < e.end; i++)
    bytes += weft_length(weft_common(slabs[i]->extent, e));
  release();
  return !bytes ? WEFT_NONE : bytes < weft_length(e) ? WEFT_SOME : WEFT_ALL;
}
