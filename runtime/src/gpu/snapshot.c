// NVIDIA's kernel module keeps its mappings from a forked child, in which any access to them faults. The parent
// can read them like any memory, though, without a call of the driver, and its other mappings are inherited.
#include "snapshot.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The bytes of the extents follow, in order.
struct weft_snapshot {
  size_t bytes, count;
  struct weft_extent extents[];
};

static char *map(void *at, size_t bytes, int flags) {
  void *memory = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

struct weft_snapshot *weft_rt_snapshot_take(struct weft_extent (*extent)(size_t index), size_t count) {
  size_t bytes = sizeof(struct weft_snapshot) + count * sizeof(struct weft_extent);
  for (size_t i = 0; i < count; i++) bytes += (size_t)weft_length(extent(i));
  int saved = errno;
  struct weft_snapshot *s = (struct weft_snapshot *)map(NULL, bytes, 0);
  errno = saved;
  if (!s) return NULL;
  *s = (struct weft_snapshot){bytes, count};
  char *data = (char *)(s->extents + count);
  for (size_t i = 0; i < count; i++) {
    struct weft_extent e = s->extents[i] = extent(i);
    data = mempcpy(data, weft_pointer(e.start), (size_t)weft_length(e));
  }
  return s;
}

// Extents may share a page, so all are mapped before any is filled.
static bool map_pages(const struct weft_snapshot *s) {
  int64_t page = getpagesize();
  for (const struct weft_extent *e = s->extents; e < s->extents + s->count; e++) {
    int64_t start = e->start & -page;
    if (weft_any(*e) && !map(weft_pointer(start), (size_t)(e->end - start), MAP_FIXED)) return false;
  }
  return true;
}

void weft_rt_snapshot_restore(struct weft_snapshot *s) {
  int saved = errno;
  if (s && map_pages(s)) {
    const char *data = (const char *)(s->extents + s->count);
    for (const struct weft_extent *e = s->extents; e < s->extents + s->count; data += weft_length(*e++))
      memcpy(weft_pointer(e->start), data, (size_t)weft_length(*e));
  } else { // which is no error, as the child may only be about to run another program
    dprintf(2, "weft: warning: out of memory for a forked child's copy of managed memory, which it cannot use\n");
  }
  weft_rt_snapshot_drop(s);
  errno = saved;
}

void weft_rt_snapshot_drop(struct weft_snapshot *s) {
  if (s) munmap(s, s->bytes);
}
