// A copy of managed memory that a forked child can put in its place. All leave errno as it was.
#ifndef WEFT_GPU_SNAPSHOT_H
#define WEFT_GPU_SNAPSHOT_H

#include "extent.h"

// Copies so many extents. Returns null if the host has no room.
struct weft_snapshot *weft_rt_snapshot_take(struct weft_extent (*extent)(size_t index), size_t count);

// Maps plain memory over the pages of the extents, fills it, and drops the snapshot. It warns if it cannot.
void weft_rt_snapshot_restore(struct weft_snapshot *snapshot);

void weft_rt_snapshot_drop(struct weft_snapshot *snapshot);

#endif
