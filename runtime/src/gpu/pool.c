#include "pool.h"
#include "driver.h"

#include <pthread.h>
#include <string.h>

enum { MAX_BLOCKS = 16, CARD_SHARE = 4 }; // it keeps no more than a quarter of the card

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct weft_block kept[MAX_BLOCKS]; // oldest first
static size_t count, kept_bytes;

static struct weft_block extract(size_t i) {
  struct weft_block block = kept[i];
  memmove(kept + i, kept + i + 1, (--count - i) * sizeof *kept);
  kept_bytes -= block.bytes;
  return block;
}

static void release(struct weft_block block, const char *place) { (void)WEFT_TRY(place, cuMemFree, block.address); }

static bool reuse(struct weft_block *block, size_t bytes) {
  pthread_mutex_lock(&lock);
  size_t best = count;
  for (size_t i = 0; i < count; i++)
    if (kept[i].bytes >= bytes && kept[i].bytes / 2 <= bytes && (best == count || kept[i].bytes < kept[best].bytes)) best = i;
  bool found = best < count;
  if (found) *block = extract(best);
  pthread_mutex_unlock(&lock);
  return found;
}

bool weft_rt_pool_take(struct weft_block *block, size_t bytes, const char *place) {
  if (reuse(block, bytes)) return true;
  block->bytes = bytes;
  do {
    if (WEFT_TRY(place, cuMemAlloc, &block->address, bytes)) return true;
  } while (weft_rt_pool_drain(place));
  return false;
}

void weft_rt_pool_give(struct weft_block block, const char *place) {
  if (!weft_rt_driver_open()) return;
  size_t limit = weft_rt_card.memory / CARD_SHARE;
  if (block.bytes > limit) {
    release(block, place);
    return;
  }
  pthread_mutex_lock(&lock);
  while (count == MAX_BLOCKS || kept_bytes + block.bytes > limit) release(extract(0), place);
  kept[count++] = block;
  kept_bytes += block.bytes;
  pthread_mutex_unlock(&lock);
}

bool weft_rt_pool_drain(const char *place) {
  pthread_mutex_lock(&lock);
  bool any = count > 0;
  while (count) release(extract(0), place);
  pthread_mutex_unlock(&lock);
  return any;
}
