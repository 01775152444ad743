// Parallel loops that split on demand. The iterations are grouped into units, and a worker holds a
// contiguous piece of them. It runs small chunks from the bottom; a thief takes the upper half of
// what is left, which becomes a piece of its own. Both bounds share a word, so either side needs one
// compare-and-swap, and a thief never waits for an owner who is inside a long iteration.
//
// The first pieces are dealt out along a fixed tree over the workers' numbers. So a balanced loop gives
// each worker the same iterations every time, and finds their data in that worker's cache. The
// shares of a fine loop are not quite equal, as fine.c describes. Those of the briefest are not offered
// to thieves until a worker has run out of work.
//
// A thread that has enough on offer already runs a loop by itself, until that changes.
#include "../abi.h"
#include "admit.h"
#include "../system/host.h"
#include "fine.h"
#include "pace.h"
#include "pool.h"
#include "scheduler.h"
#include "../system/spin.h"
#include "state.h"
#include "../system/stats.h"
#include "../system/system.h"

#include <pthread.h>
#include <stdalign.h>
#include <stddef.h>

enum {
  UNITS_PER_WORKER = 64, // at least, where there are enough iterations
  BUSY_UNITS_PER_WORKER = 2, // where the caller will probably run them all
  MAX_UNIT = 2048,
  COARSE_GRAIN = 256,    // one this large is there to hide overhead, so a chunk may have several
  CHUNKS_PER_WORKER = 8, // at least: a chunk, once begun, cannot be shared
  MAX_RAGGED_CHUNK = 64,
  LONE_GROWTH = 4,       // of the chunks of a loop that is not on offer
  BRIEF_GROWTH = 3,      // so a share of a brief loop has three chunks: each costs it about 1%
  CHUNKS_PER_REST = 4,   // so chunks shrink towards the end of a piece
};

struct loop {
  weft_body *body;
  void *ctx;
  uint64_t first, count, unit; // in iterations
  uint32_t units, max_chunk;
  unsigned hunger; // as a brief loop began
  int8_t skew;
  bool of_spawns, brief;
  bool ragged; // a few iterations may have all the work
  struct weft_worker *caller;
  struct weft_state state;
  alignas(WEFT_CACHE_LINE) atomic_uint pending; // units
};

struct range {
  uint32_t lo, hi;
};

struct piece {
  struct weft_job job;
  _Atomic uint64_t left; // a packed range: the units that nobody has taken
  struct loop *loop;
  struct weft_worker *owner;
  uint32_t end; // of the units that the owner ran, once it has finished
};

static uint64_t pack(uint32_t lo, uint32_t hi) { return (uint64_t)hi << 32 | lo; }
static struct range unpack(uint64_t word) { return (struct range){(uint32_t)word, word >> 32}; }
static uint64_t divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }
static uint64_t clamp(uint64_t x, uint64_t lo, uint64_t hi) { return x < lo ? lo : x > hi ? hi : x; }
static uint64_t power_of_two(uint64_t at_most) { return UINT64_C(1) << (63 - __builtin_clzll(at_most)); }

static struct weft_team upper_half(struct weft_team team) {
  return (struct weft_team){team.first + team.size - team.size / 2, team.size / 2};
}

static void run_loot(struct weft_worker *self, const struct weft_loot *loot);

static enum weft_split split_piece(struct weft_job *job, struct weft_loot *loot) {
  struct piece *piece = (struct piece *)job;
  uint64_t word = atomic_load_explicit(&piece->left, memory_order_relaxed);
  struct range left;
  uint32_t cut;
  do {
    left = unpack(word);
    if (left.lo == left.hi) return WEFT_TOOK_NOTHING;
    cut = left.lo + (left.hi - left.lo) / 2;
  } while (!atomic_compare_exchange_weak(&piece->left, &word, pack(left.lo, cut)));

  *loot = (struct weft_loot){.run = run_loot, .source = piece->loop, .lo = cut, .hi = left.hi};
  return cut == left.lo ? WEFT_TOOK_ALL : WEFT_TOOK_SOME;
}

// Takes up to `limit` units from the bottom of a piece, and says whether they were the last.
static struct range take_chunk(struct piece *piece, uint32_t limit, bool *last) {
  uint64_t word = atomic_load_explicit(&piece->left, memory_order_relaxed);
  struct range left;
  uint32_t cut;
  do {
    left = unpack(word);
    uint32_t size = left.hi - left.lo;
    cut = left.lo + (size ? (uint32_t)clamp(size / CHUNKS_PER_REST, 1, limit) : 0);
  } while (!atomic_compare_exchange_weak(&piece->left, &word, pack(cut, left.hi)));
  *last = cut == left.hi;
  return (struct range){left.lo, cut};
}

static void run_chunk(const struct loop *loop, struct range chunk) {
  if (chunk.lo == chunk.hi) return;
  uint64_t end = chunk.hi == loop->units ? loop->count : chunk.hi * loop->unit;
  weft_allow_nesting(true);
  loop->body(loop->ctx, loop->first + chunk.lo * loop->unit, loop->first + end);
  weft_allow_nesting(false);
}

// Runs a chunk of a piece that is on offer, and returns how far it got. Any unit of a ragged loop may be
// long, so it stops once thieves have had all the rest.
static uint32_t run_watchfully(struct piece *piece, struct range chunk) {
  const struct loop *loop = piece->loop;
  if (!loop->ragged) {
    run_chunk(loop, chunk);
    return chunk.hi;
  }
  struct range left;
  do {
    run_chunk(loop, (struct range){chunk.lo, chunk.lo + 1});
    left = unpack(atomic_load_explicit(&piece->left, memory_order_relaxed));
  } while (++chunk.lo < chunk.hi && left.lo < left.hi);
  return chunk.lo;
}

// Offers all but the first of two units or more, and works until none is on offer. It returns those that are
// still the owner's to run. Chunks start small, so that thieves who come at once find nearly all.
static struct range offer_and_run(struct piece *piece, struct range units) {
  struct range chunk = {units.lo, units.lo + 1};
  atomic_init(&piece->left, pack(chunk.hi, units.hi));
  weft_rt_push(piece->owner, &piece->job, units.hi - chunk.hi);
  for (bool last = false; !last;) {
    uint64_t doubled = 2 * (uint64_t)(chunk.hi - chunk.lo);
    chunk.lo = run_watchfully(piece, chunk);
    if (chunk.lo < chunk.hi) break;
    chunk = take_chunk(piece, (uint32_t)clamp(doubled, 1, piece->loop->max_chunk), &last);
  }
  weft_rt_pop(piece->owner, &piece->job);
  return chunk;
}

// Runs the units [lo, hi) of a piece, less those that are stolen.
static void work_through(void *arg, uint64_t lo, uint64_t hi) {
  struct piece *piece = arg;
  const struct loop *loop = piece->loop;
  struct range rest = {(uint32_t)lo, (uint32_t)hi};
  for (uint64_t most = loop->max_chunk; loop->brief && rest.lo < rest.hi && weft_rt_hunger() == loop->hunger; most *= BRIEF_GROWTH) {
    struct range chunk = {rest.lo, rest.lo + (uint32_t)clamp(rest.hi - rest.lo, 1, most)};
    run_chunk(loop, chunk);
    rest.lo = chunk.hi;
  }
  while (rest.hi - rest.lo > 1) rest = offer_and_run(piece, rest);
  run_chunk(loop, rest);
  piece->end = rest.hi;
}

// Returns how many of the loot's units go to `size` members of its team, who start later than the others.
static uint32_t dealt_units(const struct weft_loot *loot, unsigned size) {
  const struct loop *loop = loot->source;
  int64_t units = loot->hi - loot->lo, team = loot->team.size, keepers = team - size;
  int64_t share = units * size / team;
  if (loop->skew) share -= share * loop->skew * keepers / (team * WEFT_FULL_SKEW);
  return (uint32_t)clamp((uint64_t)share, size, (uint64_t)(units - keepers));
}

// What became of a worker's own share.
struct share {
  uint32_t units; // that it ran
  bool robbed;
};

// Reports whether all of a loop has run, though this share is yet to be counted.
static bool is_last(const struct loop *loop, struct share share) { return loop->pending == share.units; }

// Deals the upper part of the loot to the upper half of its team, and so on, and runs what is left.
// Each member of the team must have a unit at least.
static struct share deal_and_run(struct weft_worker *self, struct weft_loot loot) {
  struct loop *loop = loot.source;
  if (loot.team.size <= 1) {
    // It has no heir: it may be about to end, and then a steal would only move data between caches.
    struct piece piece = {.job = {.split = split_piece, .heir = WEFT_NO_HEIR, .weight = WEFT_LOOP_WEIGHT},
                          .loop = loop,
                          .owner = self};
    weft_rt_state_run(&loop->state, work_through, &piece, loot.lo, loot.hi);
    return (struct share){piece.end - loot.lo, piece.end != loot.hi};
  }
  struct weft_loot upper = loot;
  upper.team = upper_half(loot.team);
  loot.hi = upper.lo = loot.hi - dealt_units(&loot, upper.team.size);
  loot.team.size -= upper.team.size;

  struct weft_job job;
  weft_rt_deal(self, &job, upper, loop->ctx, loop->brief);
  struct share share = deal_and_run(self, loot);
  weft_rt_reclaim(self, &job, self == loop->caller && is_last(loop, share));
  return share;
}

static void run_loot(struct weft_worker *self, const struct weft_loot *loot) {
  struct loop *loop = loot->source;
  weft_rt_complete(loop->caller, &loop->pending, deal_and_run(self, *loot).units);
}

static bool is_exact(uint64_t grain) { return grain && grain < COARSE_GRAIN; }

// A chosen unit is a power of two, so that chunks hold whole vectors and whole cache lines.
static void choose_units(struct loop *loop, uint64_t grain) {
  uint32_t workers = (uint32_t)weft_rt_workers();
  uint64_t unit = grain ? grain : 1;
  bool exact = is_exact(grain);
  bool ragged = loop->ragged = !grain && loop->of_spawns;
  if (!exact && !ragged && weft_rt_machine_is_busy()) {
    uint64_t least = grain ? grain : 1;
    unit = least * power_of_two(clamp(loop->count / least / (workers * BUSY_UNITS_PER_WORKER), 1, UINT64_MAX));
  } else if (!grain && !ragged) {
    unit = power_of_two(clamp(loop->count / (workers * UNITS_PER_WORKER), 1, MAX_UNIT));
  }
  loop->unit = clamp(unit, divide_up(loop->count, UINT32_MAX), UINT64_MAX);
  loop->units = (uint32_t)divide_up(loop->count, loop->unit);
  loop->max_chunk = exact ? 1 : (uint32_t)divide_up(loop->units, workers * CHUNKS_PER_WORKER);
  if (ragged) loop->max_chunk = MAX_RAGGED_CHUNK;
}

// The next loop will probably be written where this one is, in lines that the workers have read.
static void fetch_back(const struct loop *loop) {
  for (size_t at = 0; at <= offsetof(struct loop, pending); at += WEFT_CACHE_LINE / 2) weft_prefetch_to_write((const char *)loop + at);
  weft_prefetch_to_write(loop->ctx);
}

// Reports whether a region could be had, and so whether the loop has run.
static bool run_in_region(struct loop *loop, uint64_t grain, enum weft_verdict verdict) {
  struct weft_worker *self = loop->caller = weft_rt_enter_as(verdict);
  if (!self) return false;
  choose_units(loop, grain);
  atomic_init(&loop->pending, loop->units);
  struct weft_team team = weft_rt_team(self);
  if (team.size > loop->units) team.size = loop->units;
  struct weft_sharing sharing = team.size > 1 ? weft_rt_fine_begin(loop->body, loop->count) : (struct weft_sharing){0};
  loop->skew = (int8_t)sharing.skew;
  loop->brief = sharing.brief && !loop->of_spawns && !is_exact(grain);
  if (loop->brief) loop->hunger = weft_rt_hunger();
  struct share own = deal_and_run(self, (struct weft_loot){run_loot, loop, 0, loop->units, team});
  bool early = !is_last(loop, own) && (loop->pending -= own.units) != 0;
  if (early) weft_rt_join(self, &loop->pending);
  if (team.size > 1) fetch_back(loop);
  if (sharing.began) weft_rt_fine_learn(&sharing, early && !own.robbed);
  weft_rt_state_finish(&loop->state);
  weft_rt_leave(self);
  return true;
}

// What a loop's caller asks for, and how much of it is done.
struct request {
  weft_body *body;
  void *ctx;
  uint64_t done, count, grain;
  bool allocates, of_spawns;
};

static uint64_t least_chunk(const struct request *r) { return r->grain ? r->grain : 1; }
static bool exceeds(const struct request *r, uint64_t chunk) { return r->count - r->done > chunk; }

static void run_alone(struct request *r, uint64_t chunk) {
  r->body(r->ctx, r->done, r->done + chunk);
  r->done += chunk;
}

static void prepare(struct loop *loop, const struct request *r) {
  *loop = (struct loop){.body = r->body, .ctx = r->ctx, .first = r->done, .count = r->count - r->done, .of_spawns = r->of_spawns};
  weft_rt_state_capture(&loop->state);
  if (r->of_spawns) weft_state_share_errno(&loop->state);
}

// Neither kind of sharing is inlined, so that a loop that is not shared has a small frame.
__attribute__((noinline)) static bool share_nested(const struct request *r) {
  struct loop loop;
  prepare(&loop, r);
  return run_in_region(&loop, r->grain, WEFT_SHARED);
}

struct outermost {
  struct loop loop;
  bool drains; // the pool afterwards, since memory is limited
};

static void end_outermost(const struct outermost *outermost) {
  atomic_store_explicit(&weft_rt_thread.may_stop, false, memory_order_relaxed);
  if (outermost->drains) weft_rt_drain_pool();
}

#ifdef __GLIBC__
// glibc runs these clean-ups when longjmp passes over them, and when the thread is cancelled.
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*run)(void *), void *arg);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static void abandon(void *arg) {
  const struct outermost *outermost = arg;
  weft_rt_abandon();
  weft_rt_state_abandon(&outermost->loop.state);
  end_outermost(outermost);
}
#endif

__attribute__((noinline)) static bool share_outermost(const struct request *r, enum weft_verdict verdict) {
  struct outermost outermost;
  outermost.drains = weft_rt_memory_is_limited();
  prepare(&outermost.loop, r);
#ifdef __GLIBC__
  struct _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(&cleanup, abandon, &outermost);
#endif
  atomic_store_explicit(&weft_rt_thread.may_stop, !r->allocates, memory_order_relaxed);
  bool ran = run_in_region(&outermost.loop, r->grain, verdict);
  end_outermost(&outermost);
#ifdef __GLIBC__
  _pthread_cleanup_pop(&cleanup, false);
#endif
  return ran;
}

// Runs chunks that double until that time, and reports whether it came. If not, one chunk is left.
static bool run_alone_until(struct request *r, uint64_t until) {
  for (uint64_t chunk = r->done ? r->done : least_chunk(r); exceeds(r, chunk); chunk = r->done) {
    run_alone(r, chunk);
    if (weft_rt_now_ns() >= until) return true;
  }
  return false;
}

// Each of these three reports whether it has run the loop to its end.

// No cost model has seen a loop of spawns, which may be far shorter than a deal.
static bool run_if_tiny(struct request *r) {
  struct weft_solo solo = weft_rt_fine_begin_solo(r->body, r->count);
  if (!solo.loop) return false;
  if (!run_alone_until(r, solo.until) || !exceeds(r, least_chunk(r))) run_alone(r, r->count - r->done);
  weft_rt_fine_end_solo(&solo);
  return r->done == r->count;
}

static bool run_nested(struct request *r) {
  uint64_t most = clamp(r->count / CHUNKS_PER_WORKER, LONE_GROWTH * LONE_GROWTH, UINT32_MAX);
  if (r->of_spawns && !r->grain) most = 1;
  for (uint64_t chunk = least_chunk(r); exceeds(r, chunk) && !(weft_is_eager() && weft_rt_pace_allows());) {
    run_alone(r, chunk);
    if (chunk <= most / LONE_GROWTH) chunk *= LONE_GROWTH;
  }
  return weft_is_eager() && exceeds(r, least_chunk(r)) && share_nested(r);
}

static bool run_outermost(struct request *r) {
  if (r->of_spawns && weft_rt_is_registered() && run_if_tiny(r)) return true;
  enum weft_verdict verdict = weft_rt_admit_loop(r->allocates, false, r->count - r->done);
  if (verdict == WEFT_IF_LONG) {
    if (!run_alone_until(r, weft_rt_now_ns() + weft_rt_long_ns())) return false;
    if (exceeds(r, least_chunk(r))) verdict = weft_rt_admit_loop(r->allocates, true, r->count - r->done);
  }
  return verdict != WEFT_ALONE && verdict != WEFT_IF_LONG && share_outermost(r, verdict);
}

void weft_rt_parallel_for(weft_body *body, void *ctx, uint64_t count, uint64_t options) {
  if (!count) return;
  weft_count(&weft_rt_stats.parallel_loops);
  struct request r = {body, ctx, 0, count, WEFT_LOOP_GRAIN(options), options & WEFT_LOOP_ALLOCATES, options & WEFT_LOOP_OF_SPAWNS};
  bool ran = exceeds(&r, least_chunk(&r)) && (weft_rt_is_registered() && weft_current() ? run_nested(&r) : run_outermost(&r));
  if (!ran) body(ctx, r.done, count);
}
