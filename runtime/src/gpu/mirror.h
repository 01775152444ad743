// A mirror is a stretch of host memory's double on the device.
//
// A kernel that may write some bytes need not own them: they may be read-only, or another thread's,
// or change on the host unannounced. So before such a kernel the device keeps a twin of what it
// has there, and the host later stores only the bytes that have come to differ from it.
#ifndef WEFT_GPU_MIRROR_H
#define WEFT_GPU_MIRROR_H

#include "extent.h"
#include "pool.h"

struct weft_mirror {
  struct weft_extent extent; // aligned as device memory is
  struct weft_block block;
  struct weft_extents valid;   // the device has the current value
  struct weft_extents dirty;   // of those, the host may not have it
  struct weft_extents twinned; // of the valid, the twin has what the device had when they were last clean
  struct weft_block twin;      // at 0 until it is needed
  const char *place;           // of the last kernel to use it
  unsigned fetches;            // since a kernel last wrote it
};

static inline int64_t weft_mirror_offset(const struct weft_mirror *m) {
  return (int64_t)m->block.address - m->extent.start;
}

// Those that return a bool may fail, and then nothing is lost.
bool weft_rt_mirror_create(struct weft_mirror *m, struct weft_extent extent, const char *place);
void weft_rt_mirror_destroy(struct weft_mirror *m);

// Copies into m all of a mirror that it covers.
bool weft_rt_mirror_absorb(struct weft_mirror *m, const struct weft_mirror *old);

// Makes valid what is readable of e.
bool weft_rt_mirror_fill(struct weft_mirror *m, struct weft_extent e);

// Makes what is valid of e fit for a kernel that may write there, until the mirror is next filled.
bool weft_rt_mirror_twin(struct weft_mirror *m, struct weft_extent e);

// A kernel has been launched that writes some of e, or all of it.
void weft_rt_mirror_written(struct weft_mirror *m, struct weft_extent e, bool dense);

// Makes the host current in e.
void weft_rt_mirror_fetch(struct weft_mirror *m, struct weft_extent e);

// What the device has in e no longer matters.
void weft_rt_mirror_forget(struct weft_mirror *m, struct weft_extent e);

#endif
