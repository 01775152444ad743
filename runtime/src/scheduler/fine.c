// A worker starts on its share some cache misses after the caller, and its end takes more to be seen. In a
// loop of a few microseconds that is a good part of the time, and stealing cannot make up for it, as it
// moves data between caches. So the caller learns to keep more, until it ends last as often as not.
//
// Loops of one length mostly work on the same arrays, and must agree on the split or move data too. So a
// skew belongs to a length, each loop votes with its duration, and only a clear majority moves it.
//
// A brief loop may be shorter than its deal, which only a run alone can show. Each such run is timed. One
// that proves long is followed by shared runs in proportion, so such mistakes cost a bounded part of the time.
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

  TINY_NS = 500,           // about two deals
  MOST_CREDIT_NS = 2000,   // lets a tiny loop bring its data back into the caller's cache
  LEAST_SHARED_RUNS = 512, // after a long run alone
  NS_PER_SHARED_RUN = 64,  // of that run, for each further one
};

struct weft_fine_length {
  uint64_t count;
  int32_t votes, turnout; // in nanoseconds
  uint8_t samples;
  int8_t skew;
};

struct weft_fine_loop {
  uint32_t key;
  uint32_t shared_runs; // that must come before the next one alone
  uint16_t debt;        // by how many nanoseconds the last runs alone were more than tiny
  uint8_t runs, brief_samples;
};

// Both are caches, in which a newcomer starts afresh.
static _Thread_local struct weft_fine_length lengths[1 << LENGTHS_LOG];
static _Thread_local struct weft_fine_loop loops[1 << LOOPS_LOG];

static uint32_t hash(uint64_t x) { return x * UINT64_C(0x9e3779b97f4a7c15) >> 32; }

static struct weft_fine_loop *find_loop(weft_body *body, uint64_t count) {
  uint32_t key = hash((uintptr_t)body ^ hash(count));
  struct weft_fine_loop *loop = &loops[key >> (32 - LOOPS_LOG)];
  if (loop->key != key) *loop = (struct weft_fine_loop){.key = key};
  return loop;
}

struct weft_sharing weft_rt_fine_begin(weft_body *body, uint64_t count) {
  struct weft_fine_length *length = &lengths[hash(count) >> (32 - LENGTHS_LOG)];
  struct weft_fine_loop *loop = find_loop(body, count);
  if (length->count != count) *length = (struct weft_fine_length){.count = count};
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

struct weft_solo weft_rt_fine_begin_solo(weft_body *body, uint64_t count) {
  struct weft_fine_loop *loop = find_loop(body, count);
  if (loop->shared_runs) loop->shared_runs--;
  if (loop->shared_runs || loop->brief_samples < BRIEF_SAMPLES) return (struct weft_solo){0};
  uint64_t now = weft_rt_now_ns();
  return (struct weft_solo){loop, now, now + TINY_NS + MOST_CREDIT_NS};
}

void weft_rt_fine_end_solo(const struct weft_solo *run) {
  uint64_t owed = run->loop->debt + (weft_rt_now_ns() - run->began);
  if (owed < TINY_NS + MOST_CREDIT_NS) {
    run->loop->debt = owed > TINY_NS ? (uint16_t)(owed - TINY_NS) : 0;
    return;
  }
  uint64_t runs = LEAST_SHARED_RUNS + owed / NS_PER_SHARED_RUN;
  run->loop->shared_runs = runs < UINT32_MAX ? (uint32_t)runs : UINT32_MAX;
  run->loop->debt = 0;
}
