// One madvise vouches for many pages, and maps them for the copy that follows. Where it fails, be it
// for a hole, an old kernel or a filter, each page is put to a system call that no program can do
// without: rt_sigprocmask reads its argument before it rejects an unknown request.
#include "pages.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BATCH_PAGES = 1024, FEW_PAGES = 4 };

#ifdef __linux__

static bool all_readable(int64_t page, int64_t bytes) {
  enum { POPULATE_READ = 22 }; // older headers lack it
  return madvise(weft_pointer(page), (size_t)bytes, POPULATE_READ) == 0;
}

static bool is_readable(int64_t page) {
  enum { NO_REQUEST = -1, MASK_BYTES = _NSIG / 8 };
  char *mask = weft_pointer(page + MASK_BYTES); // never null, which would not be read
  return syscall(SYS_rt_sigprocmask, (long)NO_REQUEST, mask, NULL, (size_t)MASK_BYTES) != 0 && errno == EINVAL;
}

// Returns how many bytes came before a fault. The thread's id still works once the main thread has ended.
static int64_t read_some(char *to, struct weft_extent from) {
  struct iovec local = {to, (size_t)weft_length(from)}, remote = {weft_pointer(from.start), local.iov_len};
  return weft_max(0, process_vm_readv((pid_t)syscall(SYS_gettid), &local, 1, &remote, 1, 0));
}

#else

static bool all_readable(int64_t page, int64_t bytes) { return (void)page, (void)bytes, false; }
static bool is_readable(int64_t page) { return (void)page, false; }
static int64_t read_some(char *to, struct weft_extent from) { return (void)to, (void)from, 0; }

#endif

bool weft_rt_can_probe(void) {
  int64_t size = getpagesize(), at = weft_address(&size);
  char byte;
  return is_readable(at & -size) && !is_readable(0) && !all_readable(0, size) && read_some(&byte, (struct weft_extent){at, at + 1});
}

void weft_rt_read(void *to, struct weft_extent from) {
  for (char *next = to; weft_any(from);) {
    int64_t bytes = read_some(next, from);
    if (!bytes) {
      bytes = weft_min(from.end, (from.start | (getpagesize() - 1)) + 1) - from.start;
      memset(next, 0, (size_t)bytes);
    }
    next += bytes, from.start += bytes;
  }
}

// The first page from this one on that cannot be read, or any address from `end` on.
static int64_t readable_until(int64_t page, int64_t end, int64_t size) {
  while (page < end) {
    int64_t stop = weft_min(end, page + BATCH_PAGES * size);
    if (stop - page > FEW_PAGES * size && all_readable(page, stop - page)) page = stop;
    for (; page < stop; page += size)
      if (!is_readable(page)) return page;
  }
  return page;
}

struct weft_extent weft_rt_first_readable(struct weft_extent e, int64_t *holes) {
  int64_t size = getpagesize();
  if (!weft_any(e)) return e;
  for (int64_t page = e.start & -size; page < e.end && *holes <= WEFT_MAX_HOLES; page += size, *holes += size)
    if (is_readable(page)) return weft_common(e, (struct weft_extent){page, readable_until(page + size, e.end, size)});
  return (struct weft_extent){0};
}
