// A thread that was always ready to run, and yet got much less CPU time than has passed, shares its CPU.
// Nothing tells it when that is over, so it backs off and tries again: for longer each time that it soon
// loses the CPU again. The load average would not do, as it knows nothing of affinity masks and containers.
#include "contention.h"

#include <sched.h>

enum {
  PROBE_NS = 1000 * 1000,
  HOUSEKEEPING_NS = 300 * 1000, // what the kernel's own threads may take
  TOLERATED_LOSS = 4,           // one part in this many of the time
  FIRST_BACK_OFF_NS = 1000 * 1000,
  LONGEST_BACK_OFF_NS = 256 * 1000 * 1000, // a try may hold a loop up for a time slice, which is some milliseconds
  GROWTH = 4,
};

void weft_rt_contention_resume(struct weft_contention *c) {
  c->usage = weft_rt_thread_usage();
  c->probed = weft_rt_now_ns();
}

static void probe(struct weft_contention *c) {
  sched_yield(); // better now than with work in hand
  struct weft_contention before = *c;
  weft_rt_contention_resume(c);
  if (c->usage.preemptions == before.usage.preemptions || c->usage.waits != before.usage.waits) return;
  int64_t passed = (int64_t)(c->probed - before.probed), lost = passed - (int64_t)(c->usage.cpu_ns - before.usage.cpu_ns);
  if (lost < HOUSEKEEPING_NS || lost < passed / TOLERATED_LOSS) return;
  bool again = c->length && (int64_t)(c->probed - c->until) < lost * TOLERATED_LOSS;
  c->length = again ? c->length * GROWTH : FIRST_BACK_OFF_NS;
  if (c->length > LONGEST_BACK_OFF_NS) c->length = LONGEST_BACK_OFF_NS;
  c->until = c->probed + c->length;
}

uint64_t weft_rt_contention_back_off(struct weft_contention *c) {
  uint64_t now = weft_rt_now_ns();
  if (now - c->probed > PROBE_NS) {
    probe(c);
    now = c->probed;
  }
  return now < c->until ? c->until - now : 0;
}
