// Both kinds of global memory are handed out at rising addresses with gaps between, and a freed region
// stays on record. So the lists are sorted, and a stale pointer is always recognised.
#include "memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

// A gap is also the alignment of what lies in its heap.
enum { DEVICE_GAP = 16 << 20, MANAGED_GAP = 256 };

struct heap {
  uint64_t start, next, end, gap;
  LIST(struct region *) regions;
};

static struct heap device = {
    .start = DEVICE_WINDOW, .next = DEVICE_WINDOW + DEVICE_GAP, .end = SHARED_WINDOW, .gap = DEVICE_GAP};
static struct heap managed = {.gap = MANAGED_GAP};
static uint64_t used;

uint64_t free_bytes(void) { return settings.memory - used; }

static bool has_room(const struct heap *heap, uint64_t size) {
  uint64_t left = heap->end - heap->next;
  return size <= free_bytes() && size < left && left - size > 2 * heap->gap;
}

static struct region *add_region(struct heap *heap, uint64_t size, uint8_t *data, uint8_t *undefined) {
  struct region *region = zeroed(sizeof *region);
  *region = (struct region){.base = heap->next, .size = size, .data = data, .undefined = undefined, .space = GLOBAL};
  APPEND(heap->regions, region);
  heap->next += round_up(size, heap->gap) + heap->gap;
  used += size;
  poison(region);
  return region;
}

struct region *allocate_device(uint64_t size) {
  uint64_t padded = size + WIDEST_ACCESS;
  uint8_t *data = has_room(&device, size) ? malloc(2 * padded) : NULL;
  if (!data) return NULL;
  poison(&(struct region){.size = WIDEST_ACCESS, .data = data + size, .undefined = data + padded + size});
  return add_region(&device, size, data, data + padded);
}

static void reserve_managed(void) {
  for (uint64_t size = UINT64_C(1) << 40; size >= 1 << 20; size /= 2) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) continue;
    madvise(start, size, MADV_DONTFORK); // as the real driver does
    managed.start = (uintptr_t)start;
    managed.next = managed.start + MANAGED_GAP;
    managed.end = managed.start + size;
    return;
  }
}

struct region *allocate_managed(uint64_t size) {
  if (!managed.start) reserve_managed();
  if (!has_room(&managed, size)) return NULL;
  if (mprotect((void *)managed.start, managed.next + size - managed.start, PROT_READ | PROT_WRITE)) return NULL;
  return add_region(&managed, size, (uint8_t *)managed.next, NULL);
}

void release(struct region *region) {
  region->freed = true;
  used -= region->size;
  if (!is_managed(region)) {
    free(region->data);
    return;
  }
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t first = round_up(region->base, page), last = (region->base + region->size) / page * page;
  if (first < last) madvise((void *)first, last - first, MADV_DONTNEED);
}

struct region *region_near(uint64_t address) {
  const struct heap *heap = address >= DEVICE_WINDOW ? &device : &managed;
  if (address < heap->start || address >= heap->next || !heap->regions.count) return NULL;
  uint32_t low = 0, high = heap->regions.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (heap->regions.at[middle]->base - heap->gap / 2 <= address) low = middle;
    else high = middle;
  }
  return heap->regions.at[low];
}

void poison(struct region *region) {
  memset(region->data, 0xff, region->size);
  if (region->undefined) memset(region->undefined, settings.uninit == UNINIT_OFF ? 0 : 0xff, region->size);
}

void define(struct region *region, uint64_t address, uint64_t size) {
  if (region->undefined) memset(region->undefined + (address - region->base), 0, size);
}

const char *describe_address(const struct region *region, uint64_t address) {
  static char text[256];
  if (!region) {
    snprintf(text, sizeof text, "address 0x%" PRIx64 ", which is not the device's memory", address);
    return text;
  }
  const char *name = region->name ? region->name : is_managed(region) ? "a managed allocation" : "an allocation";
  snprintf(text, sizeof text, "offset %" PRId64 " of %s (%" PRIu64 " bytes%s)", (int64_t)(address - region->base),
           name, region->size, region->freed ? ", already freed" : "");
  return text;
}
