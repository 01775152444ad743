// A worker starts on its share some cache misses after the caller, and its end takes more to be seen. In a
// loop of a few microseconds that is a good part of the time, and stealing cannot make up for it, as it
// moves data between caches. So the caller learns to keep more, until it ends last as often as not.
//
// Loops of one length mostly work on the same arrays, and must agree on the split or move data too. So a
// skew belongs to a length, each loop votes with its duration, and only a clear majority moves it.
#include "fine.h"
#include "../system/system.h"

enum {
  LENGTHS_LOG = 4,
  LOOPS_LOG = 6,
  RUNS_PER_SAMPLE = 7, // a prime, so that a loop whose work alternates is sampled in each phase
  SAMPLES_PER_STEP = 12,
  FINE_NS = 50 * 1000,  // stealing balances a longer loop, which does best from equal shares
  BRIEF_NS = 12 * 1000, // a few times what a worker waits before it steals
  BRIEF_SAMPLES = 4,    // in a row
};

struct weft_fine_length {
  uint64_t count;
  int32_t votes, turnout; // in nanoseconds
  uint8_t samples;
  int8_t skew;
};

struct weft_fine_loop {
  uint32_t key;
  uint8_t runs, brief_samples;
};

// Both are caches, in which a newcomer starts afresh.
static _Thread_local struct weft_fine_length lengths[1 << LENGTHS_LOG];
static _Thread_local struct weft_fine_loop loops[1 << LOOPS_LOG];

static uint32_t hash(uint64_t x) { return x * UINT64_C(0x9e3779b97f4a7c15) >> 32; }

struct weft_sharing weft_rt_fine_begin(weft_body *body, uint64_t count) {
  uint32_t key = hash((uintptr_t)body ^ hash(count));
  struct weft_fine_length *length = &lengths[hash(count) >> (32 - LENGTHS_LOG)];
  struct weft_fine_loop *loop = &loops[key >> (32 - LOOPS_LOG)];
  if (length->count != count) *length = (struct weft_fine_length){.count = count};
  if (loop->key != key) *loop = (struct weft_fine_loop){.key = key};
  loop->runs = (loop->runs + 1) % RUNS_PER_SAMPLE;
  return (struct weft_sharing){length->skew, loop->brief_samples == BRIEF_SAMPLES, loop->runs ? 0 : weft_rt_now_ns(), length, loop};
}

static void vote(struct weft_fine_length *length, int direction, int32_t weight) {
  length->votes += direction * weight;
  length->turnout += weight;
  if (++length->samples < SAMPLES_PER_STEP) return;
  if (2 * length->votes > length->turnout && length->skew < WEFT_FULL_SKEW) length->skew++;
  if (2 * length->votes < -length->turnout && length->skew > -WEFT_FULL_SKEW / 2) length->skew--;
  length->votes = length->turnout = length->samples = 0;
}

void weft_rt_fine_learn(const struct weft_sharing *run, bool early) {
  uint64_t took = weft_rt_now_ns() - run->began;
  if (took > BRIEF_NS)
    run->loop->brief_samples = 0;
  else if (run->loop->brief_samples < BRIEF_SAMPLES)
    run->loop->brief_samples++;
  if (took < FINE_NS)
    vote(run->length, early ? 1 : -1, (int32_t)took);
  else
    vote(run->length, (run->skew < 0) - (run->skew > 0), FINE_NS);
}
