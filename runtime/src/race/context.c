// The calling context tree (Ammons, Ball and Larus, 1997). A call from a site that is on the stack already leads
// back to that site's point, so the tree does not grow with the depth of a recursion.
#include "context.h"
#include "trie.h"

WEFT_RACE_LOCAL struct weft_race_caller weft_rt_race_caller;
WEFT_RACE_LOCAL uintptr_t weft_rt_race_stack_low;

// The value of a node is the point that stands for it.
static struct weft_trie points;
enum { RECURSIVE = 1 };

static weft_context add(weft_context context, struct weft_race_site *site) {
  enum { MOST_POINTS = 1 << WEFT_POINT_BITS, MOST_SITES = 1 << 22 };
  if (points.count > MOST_POINTS - MOST_SITES) context = WEFT_RACE_ROOT; // from now on a stack has just one frame
  uint32_t id = weft_rt_race_child(&points, context, (uintptr_t)site);
  if (points.at[id].value) return points.at[id].value;
  for (weft_context outer = context; outer != WEFT_RACE_ROOT; outer = points.at[outer].parent) {
    if (points.at[outer].key != (uintptr_t)site) continue;
    points.at[outer].flags |= RECURSIVE;
    return points.at[id].value = outer;
  }
  return points.at[id].value = id < MOST_POINTS ? id : WEFT_RACE_UNCHECKED;
}

weft_context weft_rt_race_find_point(weft_context context, struct weft_race_site *site) {
  if (context == WEFT_RACE_UNCHECKED || !weft_rt_race_lock()) return WEFT_RACE_UNCHECKED;
  weft_context point = add(context, site);
  weft_rt_race_unlock();
  atomic_store_explicit(&site->cache, (uint64_t)point << 32 | (weft_context)~context, memory_order_relaxed);
  return point;
}

weft_context weft_rt_race_enter(void) {
  struct weft_race_caller caller = weft_rt_race_caller;
  weft_note_stack();
  return caller.site ? weft_point(caller.context, caller.site) : caller.context;
}

struct weft_frame weft_rt_race_frame(weft_context point) {
  if (point <= WEFT_RACE_UNCHECKED || !weft_rt_race_lock()) return (struct weft_frame){0};
  struct weft_node node = points.at[point];
  weft_rt_race_unlock();
  return (struct weft_frame){(const struct weft_race_site *)(uintptr_t)node.key, node.parent, node.flags & RECURSIVE};
}
