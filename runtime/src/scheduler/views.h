// The views of reducers that a strand holds.
#ifndef WEFT_VIEWS_H
#define WEFT_VIEWS_H

#include "../abi.h"

// A set of views. Null is that of the leftmost strand, in which each reducer is its own view.
struct weft_views;

// The set of a strand that has used no reducer yet.
WEFT_PUBLIC extern struct weft_views weft_rt_no_views;

// The calling strand's set. Both are public, so that a program and its libraries agree on them.
WEFT_PUBLIC extern _Thread_local struct weft_views *weft_rt_views;

static inline struct weft_views *weft_views_swap(struct weft_views *next) {
  struct weft_views *old = weft_rt_views;
  weft_rt_views = next;
  return old;
}

// Joins the sets of two strands that are neighbours in serial order, and uses both up.
struct weft_views *weft_rt_views_merge(struct weft_views *left, struct weft_views *right);

// Adds a set that is not the leftmost to a list, in which `position` gives the serial order.
void weft_rt_views_file(struct weft_views **list, struct weft_views *views, uint64_t position);
// Joins left and all of a list.
struct weft_views *weft_rt_views_merge_list(struct weft_views *left, struct weft_views *list);

// Forgets a reducer, or reports false if the calling strand does not hold its leftmost view.
bool weft_rt_views_forget(void *reducer);

#endif
