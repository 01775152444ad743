// Instructions that threads execute together: barriers, shuffles, votes and matches. A thread waits at one until
// the others have come, and the instruction is then completed for them all.
#include "machine.h"

struct tally {
  uint32_t voters, yes, ballot;
};

static void count_vote(struct tally *tally, const struct thread *t, uint32_t slot) {
  uint32_t yes = defined(t, slot, "a vote") != 0;
  tally->voters++;
  tally->yes += yes;
  tally->ballot |= yes << t->index % WARP_SIZE;
}

static struct value outcome(struct tally tally, unsigned mode) {
  switch (mode) {
  case VOTE_ALL: return (struct value){tally.yes == tally.voters, 0};
  case VOTE_ANY: return (struct value){tally.yes > 0, 0};
  case VOTE_UNIFORM: return (struct value){tally.yes == 0 || tally.yes == tally.voters, 0};
  case VOTE_BALLOT: return (struct value){tally.ballot, 0};
  default: return (struct value){tally.yes, 0};
  }
}

static uint32_t lanes_named(const struct thread *t) { return (uint32_t)defined(t, t->now->lanes, "a mask of lanes"); }

// Returns the lanes that take part in t's instruction, or 0 while one is still to come.
static uint32_t gather(const struct thread *warp, uint32_t size, const struct thread *t) {
  uint32_t named = lanes_named(t), present = 0;
  if (!(named >> t->index % WARP_SIZE & 1))
    fault(t, CUDA_ERROR_ILLEGAL_INSTRUCTION, "the mask 0x%08x leaves out the thread's own lane", named);
  for (uint32_t lane = 0; lane < size; lane++) {
    const struct thread *other = &warp[lane];
    if (!(named >> lane & 1) || other->state == EXITED) continue;
    if (other->state != AT_WARP || other->now->opcode != t->now->opcode || lanes_named(other) != named) return 0;
    present |= UINT32_C(1) << lane;
  }
  return present;
}

// Returns the lane that t reads in a shuffle, or -1 if that is out of range.
static int source_lane(const struct thread *t) {
  int lane = (int)(t->index % WARP_SIZE), b = defined(t, t->now->source[1], "a shuffle's lane") & 31;
  uint64_t c = defined(t, t->now->source[2], "a shuffle's range");
  int segment = c >> 8 & 31, first = lane & segment, limit = first | ((int)(c & 31) & ~segment);
  if (t->now->mode == SHUFFLE_UP) return lane - b >= limit ? lane - b : -1;
  int source = t->now->mode == SHUFFLE_DOWN ? lane + b : t->now->mode == SHUFFLE_BUTTERFLY ? lane ^ b : first | (b & ~segment);
  return source <= limit ? source : -1;
}

#define EACH_LANE(lane, lanes) \
  for (int lane = 0; lane < WARP_SIZE; lane++) \
    if ((lanes) >> lane & 1)

static void shuffle(struct thread *warp, uint32_t lanes) {
  struct value offered[WARP_SIZE];
  for (int lane = 0; lane < WARP_SIZE; lane++) offered[lane] = (struct value){0, UINT32_MAX};
  EACH_LANE(lane, lanes) offered[lane] = warp[lane].slots[warp[lane].now->source[0]];
  EACH_LANE(lane, lanes) {
    struct thread *t = &warp[lane];
    int source = source_lane(t);
    t->slots[t->now->result] = offered[source < 0 ? lane : source];
    t->slots[t->now->second_result] = (struct value){source >= 0, 0};
  }
}

static void vote(struct thread *warp, uint32_t lanes) {
  struct tally tally = {0, 0, 0};
  EACH_LANE(lane, lanes) count_vote(&tally, &warp[lane], warp[lane].now->source[0]);
  EACH_LANE(lane, lanes) warp[lane].slots[warp[lane].now->result] = outcome(tally, warp[lane].now->mode);
}

static void match(struct thread *warp, uint32_t lanes) {
  uint64_t offered[WARP_SIZE] = {0};
  EACH_LANE(lane, lanes) offered[lane] = defined(&warp[lane], warp[lane].now->source[0], "a match");
  EACH_LANE(lane, lanes) {
    uint32_t same = 0;
    EACH_LANE(other, lanes) same |= (uint32_t)(offered[other] == offered[lane]) << other;
    warp[lane].slots[warp[lane].now->result] = (struct value){same, 0};
  }
}

bool release_warps(struct thread *threads, uint32_t count) {
  bool released = false;
  for (uint32_t i = 0; i < count; i++) {
    if (threads[i].state != AT_WARP) continue;
    uint32_t first = i - i % WARP_SIZE;
    struct thread *warp = &threads[first];
    uint32_t lanes = gather(warp, count - first < WARP_SIZE ? count - first : WARP_SIZE, &threads[i]);
    if (threads[i].now->action == SHUFFLE) shuffle(warp, lanes);
    else if (threads[i].now->action == MATCH) match(warp, lanes);
    else vote(warp, lanes);
    EACH_LANE(lane, lanes) warp[lane].state = READY;
    released |= lanes != 0;
  }
  return released;
}

static bool at_same_barrier(const struct thread *a, const struct thread *b) {
  if (a->state != AT_BARRIER || b->state != AT_BARRIER) return false;
  if (a->now != b->now && (a->now->mode != BARRIER_ANYWHERE || b->now->mode != BARRIER_ANYWHERE)) return false;
  return defined(a, a->now->source[0], "a barrier's number") == defined(b, b->now->source[0], "a barrier's number");
}

static _Noreturn void report_divergence(const struct thread *t, const struct thread *other) {
  struct dimensions id = position(t->launch->block, other->index);
  fault(t, CUDA_ERROR_LAUNCH_FAILED, "barrier divergence: this thread waits here, but thread (%u,%u,%u) %s at line %u",
        id.along[0], id.along[1], id.along[2], other->state == EXITED ? "has exited" : "waits", other->now->line);
}

// Finds a thread that keeps t's warp instruction from completing. Since t waits, there is one.
static const struct thread *absent_lane(const struct thread *t) {
  for (const struct thread *other = t - t->index % WARP_SIZE;; other++)
    if (lanes_named(t) >> other->index % WARP_SIZE & 1 && other->state != EXITED &&
        (other->now->opcode != t->now->opcode || lanes_named(other) != lanes_named(t)))
      return other;
}

void release_barrier(struct thread *threads, uint32_t count) {
  const struct thread *first = NULL;
  for (const struct thread *t = threads; t < threads + count; t++) {
    if (t->state == AT_WARP) report_divergence(t, absent_lane(t));
    if (t->state == AT_BARRIER && !first) first = t;
  }
  struct tally tally = {0, 0, 0};
  for (const struct thread *t = threads; t < threads + count; t++) {
    if (!at_same_barrier(first, t)) report_divergence(first, t);
    count_vote(&tally, t, t->now->source[1]);
  }
  for (struct thread *t = threads; t < threads + count; t++) {
    t->slots[t->now->result] = outcome(tally, t->now->mode);
    t->state = READY;
  }
}
