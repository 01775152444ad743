// What a session holds: its mirrors, and the results of long scans and checks.
#ifndef WEFT_GPU_SESSION_H
#define WEFT_GPU_SESSION_H

#include "mirror.h"
#include "range.h"
#include "verdict.h"

enum { WEFT_MAX_LEVELS = 4 };

// The elements of a table, or those of each table that the pointers of the level before lead to.
struct weft_level {
  struct weft_extent reach; // of them all
  int64_t offset, count, stride;
};

struct weft_scan {
  struct weft_level levels[WEFT_MAX_LEVELS];
  uint8_t depth, bytes, flags;
  struct weft_range result;
};

// Fills in the result, if the same scan has been remembered and still holds.
bool weft_rt_recall_scan(const struct weft_session *session, struct weft_scan *scan);
void weft_rt_remember_scan(struct weft_session *session, const struct weft_scan *scan);

// From now on the host gives notice of what it does.
void weft_rt_open_session(struct weft_session *session);

// Null unless the session is open.
struct weft_verdicts *weft_rt_verdicts(const struct weft_session *session);

// Whether the session's kernels have written only floats, and notice that the next may not.
bool weft_rt_only_floats(const struct weft_session *session);
void weft_rt_expect_any_type(struct weft_session *session);

// A kernel may write e.
void weft_rt_outdate_scans(struct weft_session *session, struct weft_extent e);

// The mirrors that overlap an extent, in order. They move when the next mirror is made.
struct weft_mirrors {
  struct weft_mirror *first, *end;
};
struct weft_mirrors weft_rt_mirrors_in(const struct weft_session *session, struct weft_extent e);

#define WEFT_EACH_MIRROR(m, session, e) \
  for (struct weft_mirrors m##s = weft_rt_mirrors_in(session, e); m##s.first != m##s.end; m##s.first = m##s.end) \
    for (struct weft_mirror *m = m##s.first; m != m##s.end; m++)

// Sees to it that each extent lies within one mirror. It reorders and changes the extents.
bool weft_rt_provide_mirrors(struct weft_session *session, struct weft_extent *extents, size_t count, const char *place);

// Makes the host current in e.
void weft_rt_bring_back(struct weft_session *session, struct weft_extent e);

// Drops all that is known of e, dirty or not.
void weft_rt_forget(struct weft_session *session, struct weft_extent e);

void weft_rt_end_session(struct weft_session *session);

#endif
