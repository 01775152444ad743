// The order of a loop that runs ahead. Threads take consecutive chunks, and whoever finishes the oldest commits all
// that are ready, so a log is mostly read by the core that wrote it, while the others work on.
//
// Nobody waits for a chunk that has not begun, so the tasks may also run one after another. A round ends when a
// chunk fails or the threads run out of logs. The next one starts at the first iteration that is not committed.

#include <errno.h>
#include <stddef.h>

#include "../abi.h"
#include "../system/fpenv.h"
#include "../system/host.h"
#include "../system/spin.h"
#include "../system/system.h"
#include "faults.h"

enum {
  MOST_SLOTS = 128,
  ALL_LOGS = 30 << 20, // only the pages that are written cost memory
  LARGEST_LOG = 2 << 20,
  USUAL_LOG = 64 << 10, // stays in the cache
  CHUNK_NS = 30000,
  CHUNK_CYCLES = 60000,
  PATIENCE_NS = 200000,
};

struct slot {
  _Alignas(64) struct weft_chunk chunk;
  jmp_buf checkpoint;
  enum { FREE, RUNNING, READY } state;
  const void *thread; // that used it last
  uint64_t ns;
  // While it runs, these are the thread's own. After that, error and raised are what the chunk has left.
  struct weft_fpenv fpenv;
  int error;
  uint32_t raised;
};

struct weft_ahead {
  char values[WEFT_AHEAD_VALUES][WEFT_AHEAD_VALUE_SIZE];
  int64_t iterations, fuel, workers, hulls, options, slot_count;
  const uint64_t *clashes;

  // Only the thread whose turn it is uses these.
  struct weft_hull written[WEFT_AHEAD_HULLS];
  int error;
  uint64_t turn_began;
  int slow_turns; // less the quick ones

  bool catching; // faults

  _Alignas(64) atomic_bool lock;
  bool committing, draining, given_up;
  int64_t next, done, length, longest;
  int64_t taken;
  _Atomic int64_t retired;
  struct slot *order[MOST_SLOTS];
  struct slot slots[];
};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

// A turn on the caller may throw or jump out of its loop. The next loop that is no deeper in the stack releases it.
static _Thread_local struct {
  struct weft_ahead *loop;
  uintptr_t frame;
} unfinished;

struct weft_ahead *weft_rt_ahead_begin(int64_t iterations, int64_t cycles, int64_t fuel, int64_t workers, const uint64_t *clashes,
                                       int64_t hulls, int64_t options) {
  // A handler could jump away while the loop holds its lock, or has the handlers of faults.
  if (weft_rt_host_uses_signals()) return NULL;
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  if (unfinished.loop && unfinished.frame <= frame) {
    weft_rt_release(unfinished.loop);
    unfinished.loop = NULL;
  }
  workers = least(workers, MOST_SLOTS / 2);
  int64_t slots = least(workers * (options & WEFT_AHEAD_ON_CALLER ? 8 : 3), MOST_SLOTS);
  size_t head = sizeof(struct weft_ahead) + (size_t)slots * sizeof(struct slot);
  size_t log = (size_t)least(LARGEST_LOG, ALL_LOGS / slots) / WEFT_CACHE_LINE * WEFT_CACHE_LINE;
  char *memory = weft_rt_scratch(head + (size_t)slots * log);
  if (!memory) return NULL;
  struct weft_ahead *loop = (struct weft_ahead *)memory;
  int64_t longest = (iterations - 1) / most(slots, 4 * workers) + 1;
  *loop = (struct weft_ahead){.iterations = iterations, .fuel = fuel, .workers = workers, .hulls = hulls, .options = options,
                              .slot_count = slots, .clashes = clashes, .longest = longest};
  loop->length = least(most(CHUNK_CYCLES / most(cycles, 1), 1), longest);
  if (options & WEFT_AHEAD_ON_CALLER && !unfinished.loop) {
    unfinished.loop = loop;
    unfinished.frame = frame;
  }
  for (int64_t i = 0; i < hulls; i++) loop->written[i] = (struct weft_hull){INT64_MAX, INT64_MIN};
  for (int64_t i = 0; i < slots; i++) {
    struct slot *slot = &loop->slots[i];
    slot->chunk.log = memory + head + (size_t)i * log;
    slot->chunk.limit = slot->chunk.log + log - WEFT_AHEAD_ENTRY_SIZE;
    slot->chunk.checkpoint = slot->checkpoint;
    slot->thread = NULL;
  }
  return loop;
}

static void stop_catching(struct weft_ahead *loop) {
  if (loop->catching) weft_rt_release_faults();
  loop->catching = false;
}

static void give_up(struct weft_ahead *loop) {
  weft_lock(&loop->lock);
  loop->draining = loop->given_up = true;
  weft_unlock(&loop->lock);
}

int64_t weft_rt_ahead_round(struct weft_ahead *loop) {
  if (loop->given_up || loop->done == loop->iterations) return 0;
  if (loop->options & WEFT_AHEAD_GUARDED && !loop->catching && !(loop->catching = weft_rt_catch_faults())) return 0;
  for (int64_t i = 0; i < loop->slot_count; i++) loop->slots[i].state = FREE;
  loop->next = loop->done;
  loop->retired = loop->taken = 0;
  loop->draining = loop->committing = false;
  return loop->workers;
}

// Prefers a log that is in this thread's cache.
static struct slot *free_slot(struct weft_ahead *loop, const void *thread) {
  struct slot *found = NULL;
  for (struct slot *slot = loop->slots; slot < loop->slots + loop->slot_count; slot++) {
    if (slot->state == FREE && slot->thread == thread) return slot;
    if (slot->state == FREE && (!found || (found->thread && !slot->thread))) found = slot;
  }
  return found;
}

// Waits a while for the oldest chunk, which another thread has.
static bool await_retirement(struct weft_ahead *loop, int64_t retired) {
  uint64_t start = weft_rt_now_ns();
  while (atomic_load_explicit(&loop->retired, memory_order_relaxed) == retired) {
    if (weft_rt_now_ns() - start > PATIENCE_NS) return false;
    weft_pause();
  }
  return true;
}

static struct slot *claim(struct weft_ahead *loop) {
  for (;;) {
    weft_lock(&loop->lock);
    bool open = !loop->draining && loop->next < loop->iterations;
    struct slot *slot = open ? free_slot(loop, &errno) : NULL;
    if (slot) {
      slot->state = RUNNING;
      slot->thread = &errno;
      atomic_store_explicit(&slot->chunk.fuel, loop->fuel, memory_order_relaxed);
      slot->chunk.first = loop->next;
      slot->chunk.end = loop->next += least(loop->length, loop->iterations - loop->next);
      loop->order[loop->taken++ % MOST_SLOTS] = slot;
    }
    int64_t retired = loop->retired;
    weft_unlock(&loop->lock);
    if (slot || !open || loop->options & WEFT_AHEAD_ON_CALLER || !await_retirement(loop, retired)) return slot;
  }
}

struct weft_chunk *weft_rt_ahead_take(struct weft_ahead *loop) {
  struct slot *slot = claim(loop);
  if (!slot) return NULL;
  if (loop->options & WEFT_AHEAD_GUARDED && !weft_rt_jump_on_fault(&slot->checkpoint)) {
    give_up(loop);
    return NULL;
  }
  slot->chunk.outcome = WEFT_CHUNK_LEFT;
  slot->fpenv = weft_fpenv_get();
  slot->ns = weft_rt_now_ns();
  slot->error = errno;
  errno = 0;
  return &slot->chunk;
}

// Keeps chunks long enough to hide their hand-over, and their logs small.
static void adapt(struct weft_ahead *loop, const struct slot *slot) {
  int64_t length = slot->chunk.end - slot->chunk.first, bytes = slot->chunk.logged - slot->chunk.log;
  int64_t ns = loop->options & WEFT_AHEAD_ON_CALLER ? 4 * CHUNK_NS : CHUNK_NS;
  // Prefetchers need long runs, and far from the end nobody waits for the last chunk.
  if (loop->iterations - loop->next > 8 * loop->workers * length) ns *= 8;
  if (bytes > 2 * USUAL_LOG || slot->ns > (uint64_t)(4 * ns))
    loop->length = most(length / 2, 1);
  else if (bytes < USUAL_LOG / 2 && slot->ns < (uint64_t)ns / 2 && length == loop->length)
    loop->length = least(2 * length, loop->longest);
}

// What a chunk has done to errno and the exception flags counts only once it is committed.
void weft_rt_ahead_finish(struct weft_ahead *loop, struct weft_chunk *chunk) {
  struct slot *slot = (struct slot *)chunk;
  weft_rt_jump_on_fault(NULL);
  int error = errno;
  errno = slot->error;
  slot->error = error;
  struct weft_fpenv now = weft_fpenv_get();
  weft_fpenv_switch(&now, &slot->fpenv);
  slot->raised = now.flags & ~slot->fpenv.flags;
  slot->ns = weft_rt_now_ns() - slot->ns;

  weft_lock(&loop->lock);
  slot->state = READY;
  if (chunk->outcome != WEFT_CHUNK_FINISHED) {
    loop->draining = true;
    for (struct slot *other = loop->slots; other < loop->slots + loop->slot_count; other++)
      if (other->state == RUNNING && other->chunk.first > chunk->first) atomic_store_explicit(&other->chunk.fuel, 0, memory_order_relaxed);
  } else if (!loop->draining) {
    adapt(loop, slot);
  }
  weft_unlock(&loop->lock);
}

struct weft_chunk *weft_rt_ahead_turn(struct weft_ahead *loop) {
  if (loop->options & WEFT_AHEAD_ON_CALLER) stop_catching(loop);
  weft_lock(&loop->lock);
  struct slot *oldest = loop->retired < loop->taken && !loop->committing ? loop->order[loop->retired % MOST_SLOTS] : NULL;
  struct weft_chunk *chunk = oldest && oldest->state == READY ? &oldest->chunk : NULL;
  loop->committing |= chunk != NULL; // after a failure it stays so
  if (chunk && chunk->outcome != WEFT_CHUNK_FINISHED) {
    int64_t length = chunk->end - chunk->first;
    loop->given_up |= chunk->outcome == WEFT_CHUNK_LEFT || length == 1;
    loop->length = most(length / 8, 1);
    chunk = NULL;
  }
  weft_unlock(&loop->lock);
  if (chunk) loop->turn_began = weft_rt_now_ns();
  return chunk;
}

// A chunk may have read nothing that it, or any before it, writes.
static bool read_stale(struct weft_ahead *loop, const struct weft_chunk *chunk) {
  for (int64_t i = 0; i < loop->hulls; i++)
    loop->written[i] = (struct weft_hull){least(loop->written[i].lo, chunk->hulls[i].lo), most(loop->written[i].hi, chunk->hulls[i].hi)};
  for (int64_t i = 0; i < loop->hulls; i++)
    for (uint64_t others = loop->clashes[i]; others; others &= others - 1) {
      struct weft_hull read = chunk->hulls[i], written = loop->written[__builtin_ctzll(others)];
      if (read.lo < written.hi && written.lo < read.hi) return true;
    }
  return false;
}

// A replay on the caller may fail half way, and nothing tells which of the chunk's errors came before that.
static bool may_show_too_soon(const struct weft_ahead *loop, const struct slot *slot) {
  return loop->options & WEFT_AHEAD_ON_CALLER &&
         ((slot->error && slot->error != errno) || (slot->raised & ~weft_fpenv_get().flags && weft_rt_host_reads_flags()));
}

int64_t weft_rt_ahead_accept(struct weft_ahead *loop, struct weft_chunk *chunk) {
  const struct slot *slot = (struct slot *)chunk;
  if (read_stale(loop, chunk) || may_show_too_soon(loop, slot)) {
    give_up(loop);
    return false;
  }
  if (slot->error) loop->error = slot->error;
  if (slot->raised) {
    struct weft_fpenv now = weft_fpenv_get(), next = now;
    next.flags |= slot->raised;
    weft_fpenv_switch(&now, &next);
  }
  return true;
}

// The cost model can only guess how often a loop logs. Where the replay takes nearly half as long as the rest,
// the traffic of the logs has eaten the gain.
static bool is_too_slow(struct weft_ahead *loop, const struct slot *slot) {
  enum { PERCENT = 40, EVIDENCE = 24 };
  bool slow = 100 * (weft_rt_now_ns() - loop->turn_began) > PERCENT * slot->ns;
  loop->slow_turns = (int)most(loop->slow_turns + (slow ? 1 : -1), 0);
  return loop->slow_turns >= EVIDENCE;
}

void weft_rt_ahead_retire(struct weft_ahead *loop, struct weft_chunk *chunk) {
  if (loop->options & WEFT_AHEAD_TIMED && is_too_slow(loop, (struct slot *)chunk)) give_up(loop);
  weft_lock(&loop->lock);
  loop->done = chunk->end;
  ((struct slot *)chunk)->state = FREE;
  loop->committing = false;
  atomic_store_explicit(&loop->retired, loop->retired + 1, memory_order_relaxed);
  weft_unlock(&loop->lock);
}

int64_t weft_rt_ahead_end(struct weft_ahead *loop) {
  int64_t done = loop->done;
  stop_catching(loop);
  if (unfinished.loop == loop) unfinished.loop = NULL;
  if (loop->error) errno = loop->error;
  weft_rt_release(loop);
  return done;
}
