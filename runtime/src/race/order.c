#include "order.h"
#include "support.h"

#include <string.h>

struct weft_order weft_rt_race_order;
WEFT_RACE_LOCAL struct weft_strand weft_rt_race_strand;

static struct {
  struct weft_interval *at;
  size_t capacity, count;
} intervals;

const struct weft_interval *weft_rt_race_interval(weft_stamp stamp) {
  struct weft_order *o = &weft_rt_race_order;
  if (stamp - o->low >= o->width) return NULL;
  const struct weft_interval *last_below = intervals.at;
  for (size_t left = intervals.count; left > 1; left -= left / 2)
    last_below = last_below[left / 2].low <= stamp ? last_below + left / 2 : last_below;
  bool inside = stamp < last_below->high;
  uint64_t task = stamp / WEFT_ONE_TASK;
  o->verdicts[task % 1024] = task * WEFT_ONE_TASK + 2 * o->version + inside;
  return inside ? last_below : NULL;
}

size_t weft_rt_race_intervals(void) { return intervals.count; }

void weft_rt_race_keep_intervals(size_t count) {
  struct weft_order *o = &weft_rt_race_order;
  intervals.count = count;
  o->low = count ? intervals.at[0].low : 0;
  o->width = count ? intervals.at[count - 1].high - o->low : 0;
  if (++o->version < WEFT_ONE_TASK / 2) return;
  o->version = 0;
  memset(o->verdicts, 0, sizeof o->verdicts);
}

void weft_rt_race_push_interval(weft_stamp high, weft_context spawn, size_t first) {
  const struct weft_order *o = &weft_rt_race_order;
  size_t count = intervals.count;
  struct weft_interval *last = count > first ? &intervals.at[count - 1] : NULL;
  if (last && last->high == o->now && last->spawn == spawn && last->locks == o->inherited) {
    last->high = high; // the iterations of a loop share one
  } else {
    WEFT_MAKE_ROOM(intervals, count);
    intervals.at[count++] = (struct weft_interval){o->now, high, spawn, o->inherited};
  }
  weft_rt_race_keep_intervals(count);
}

int64_t weft_rt_race_suspend(int64_t change) {
  weft_rt_race_strand.suspended += change;
  weft_set_mode();
  return weft_rt_race_strand.suspended;
}
