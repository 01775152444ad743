// A scheduler for tests. Linked before the runtime, it runs the iterations of each parallel loop one
// at a time and out of order, on the calling thread, so that a race shows in every run.
//
// WEFT_TEST_ORDER is `reverse`, which is the default, or a number, the seed of a shuffle.
#include "../src/system/host.h"
#include "../src/scheduler/state.h"
#include "../src/system/stats.h"

#include <stdlib.h>
#include <string.h>

uint64_t weft_rt_workers(void) { return 3; }
uint64_t weft_rt_worker_number(void) { return 0; }
void weft_rt_limit_workers(int n) { (void)n; }

// Every nest runs its new version, however slow this scheduler makes it.
int64_t weft_rt_choose(struct weft_site *site, int64_t cycles, int64_t sure) {
  (void)site, (void)cycles, (void)sure;
  return 1;
}

void weft_rt_chosen(struct weft_site *site, int64_t token) { (void)site, (void)token; }

// Every spawn is a plain call.
void *weft_rt_reserve(uint64_t size) {
  (void)size;
  return NULL;
}

// Returns the image of i under a permutation of [0, count). Each step of a round permutes the numbers
// below a power of two, and rounds are repeated until the result is in range (cycle walking).
static uint64_t shuffled(uint64_t i, uint64_t count, uint64_t key) {
  int bits = 64 - __builtin_clzll(count);
  uint64_t mask = UINT64_MAX >> (64 - bits);
  do {
    for (int shift = 0; shift < 64; shift += 16) {
      i = (i * UINT64_C(0x9e3779b97f4a7c15) + (key >> shift)) & mask;
      i ^= i >> (bits + 1) / 2;
    }
  } while (i >= count);
  return i;
}

// Each execution of a loop gets an order of its own.
static uint64_t next_key(const char *seed) {
  static _Thread_local uint64_t loops;
  uint64_t key = (strtoull(seed, NULL, 10) << 32 | ++loops) * UINT64_C(0xbf58476d1ce4e5b9);
  return key ^ key >> 29;
}

void weft_rt_parallel_for(weft_body *body, void *ctx, uint64_t count, uint64_t options) {
  if (!count) return;
  weft_count(&weft_rt_stats.parallel_loops);
  if (weft_rt_handler_forbids_workers()) {
    body(ctx, 0, count);
    return;
  }
  struct weft_state state;
  weft_rt_state_capture(&state);
  if (options & WEFT_LOOP_OF_SPAWNS) weft_state_share_errno(&state);
  const char *order = getenv("WEFT_TEST_ORDER");
  bool reverse = !order || strcmp(order, "reverse") == 0;
  uint64_t key = reverse ? 0 : next_key(order);
  for (uint64_t step = 0; step < count; step++) {
    uint64_t i = reverse ? count - 1 - step : shuffled(step, count, key);
    weft_rt_state_run(&state, body, ctx, i, i + 1);
  }
  weft_rt_state_finish(&state);
}
