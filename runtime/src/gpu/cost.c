#include "cost.h"
#include "driver.h"
#include "managed_heap.h"
#include "session.h"
#include "transfer.h"

#include <math.h>

// In nanoseconds, as bench/gpu measures them on an H100 and its host. Those of the CPU are for vector code, and
// so low for any other: a nest that has not been timed there leaves it only for a sure gain.
static const double CPU_INSTRUCTION = 0.02; // on one worker
static const double CPU_BYTE = 0.1;         // likewise, from beyond the caches
static const double THREAD_INSTRUCTION = 1.4; // in one thread of the card
static const double LAUNCH = 4e3;
static const double WAIT = 8e3;        // for a copy, however small, or for a kernel on managed memory
static const double COPIED_BYTE = 0.2; // by one worker, until a copy has been timed
static const double SCANNED_ELEMENT = 0.5;
static const double COMPILE = 2e7;    // one kernel
static const double START_UP = 3.5e8; // with the end

enum {
  CACHE_BYTES = 64 << 20,
  STREAMING_WORKERS = 8,     // more get no more out of memory
  COPYING_WORKERS = 4,       // nor out of the bus
  TWINNED_COPIES = 2,        // what has a twin comes back with it
  BYTES_PER_INSTRUCTION = 4, // at most; an area has more if it is walked with gaps
  SCATTERED_SLOTS = 128,     // a processor serves one such access in a cycle
  WATCHDOG = 500 * 1000 * 1000,
};

static const struct weft_card FAST_CARD = {
    .memory = (size_t)(SIZE_MAX >> (sizeof(size_t) == 8 ? 26 : 0)), .major = 9, .processors = 132, .clock_khz = 2000000,
    .memory_clock_khz = 2600000, .memory_bus_bits = 5120, .single_to_double_ratio = 2,
};

static const struct weft_card *card(void) { return weft_rt_driver_started() ? &weft_rt_card : &FAST_CARD; }

// Each of these is for a nanosecond. A card that does not give a figure has a slow one's.
static double instruction_rate(const struct weft_card *c) {
  int lanes = c->major * 10 + c->minor <= 80 ? 64 : 128;
  return c->processors * lanes * weft_greater(c->clock_khz * 1e-6, 0.5);
}

static double byte_rate(const struct weft_card *c) { return weft_greater(2 * (c->memory_clock_khz * 1e-6) * c->memory_bus_bits / 8, 50); }

// An end that is not known counts for as little as the other.
static double figure(struct weft_range r) {
  if (weft_is_empty(r)) return 0;
  return (weft_greater((double)r.lo, 0) + weft_greater((double)(r.hi == INT64_MAX ? r.lo : r.hi), 0)) / 2;
}

static double workers_up_to(int most) { return weft_lesser((double)weft_rt_workers(), most); }

double weft_rt_running_time(enum weft_side side, const struct weft_choice *c, const struct weft_range *values) {
  double work = figure(values[c->work]), launches = weft_greater(figure(values[c->launches]), 1);
  double traffic = weft_lesser(figure(values[c->traffic]), work * BYTES_PER_INSTRUCTION);
  if (side == WEFT_CPU) {
    double once = traffic / launches; // where the GPU has many launches, the CPU may have tiles
    double streaming = once > CACHE_BYTES ? once * CPU_BYTE / workers_up_to(STREAMING_WORKERS) : 0;
    return weft_greater(work * CPU_INSTRUCTION / (double)weft_rt_workers(), streaming);
  }
  double longest = weft_lesser(figure(values[c->depth]), work) * THREAD_INSTRUCTION;
  if (card()->has_watchdog && longest > launches * WATCHDOG) return INFINITY;
  double slots = weft_greater(work + figure(values[c->scattered]) * SCATTERED_SLOTS, figure(values[c->doubles]) * card()->single_to_double_ratio);
  return launches * LAUNCH + weft_greater(longest, weft_greater(slots / instruction_rate(card()), traffic / byte_rate(card())));
}

struct presence {
  int64_t valid, dirty;
};

static struct presence presence_in(const struct weft_session *session, struct weft_extent e) {
  struct presence p = {0};
  WEFT_EACH_MIRROR(m, session, e) {
    WEFT_EACH_INSIDE(part, &m->valid, e) p.valid += weft_length(part);
    WEFT_EACH_INSIDE(part, &m->dirty, e) p.dirty += weft_length(part);
  }
  return p;
}

static double copy_time(int64_t bytes, int copies) {
  double measured = weft_rt_time_to_copy_byte, each = measured > 0 ? measured : COPIED_BYTE / workers_up_to(COPYING_WORKERS);
  return bytes > 0 ? copies * (WAIT + (double)bytes * each) : 0;
}

static void add_copies(struct weft_copies *cost, const struct weft_session *session, struct weft_access a) {
  struct weft_extent sent = a.dense ? a.read : weft_reach(a);
  int back = a.dense ? 1 : TWINNED_COPIES;
  cost->move += copy_time(weft_length(sent) - presence_in(session, sent).valid, 1) +
                copy_time(weft_length(a.written) - presence_in(session, a.written).dirty, back);
  cost->fetch += copy_time(presence_in(session, weft_reach(a)).dirty, back);
}

bool weft_rt_copying_time(struct weft_copies *cost, const struct weft_session *session, const struct weft_choice *c,
                          const struct weft_evaluation *e) {
  *cost = (struct weft_copies){.move = (double)e->unscanned * SCANNED_ELEMENT};
  for (uint32_t i = 0; i < c->footprint.area_count; i++) {
    struct weft_access a = weft_rt_access(e, i);
    if (!weft_plausible(weft_reach(a), (int64_t)card()->memory)) return false;
    // Managed pages move too, but which side has them is not known.
    if (weft_managed_share(weft_reach(a)) == WEFT_ALL) cost->waits = WAIT * weft_greater(figure(e->values[c->launches]), 1);
    else add_copies(cost, session, a);
  }
  return true;
}

double weft_rt_setup_time(const struct weft_choice *c) {
  return (weft_rt_driver_started() ? 0 : START_UP) + (c->history.runs_on_gpu ? 0 : c->kernels * COMPILE);
}
