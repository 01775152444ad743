// Finding out which memory can be read, and reading it, without a fault.
#ifndef WEFT_GPU_PAGES_H
#define WEFT_GPU_PAGES_H

#include "extent.h"

// Passing over a hole takes a system call a page. A range with this much in holes is given up as a
// wild guess.
enum { WEFT_MAX_HOLES = 64 << 20 };

// Whether the functions below work on this system.
bool weft_rt_can_probe(void);

// The first readable stretch of e. It adds what it passes over to *holes, and finds nothing once
// that exceeds WEFT_MAX_HOLES.
struct weft_extent weft_rt_first_readable(struct weft_extent e, int64_t *holes);

// Copies memory that was readable. Some of it may belong to another thread, which is free to unmap it
// at any time; what has gone is copied as zeros.
void weft_rt_read(void *to, struct weft_extent from);

#endif
