#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// pthread_sigmask refuses to block the signal that cancels a thread. One of glibc's signals must get
// through: setuid waits for every thread to take it, and meanwhile holds a lock that pthread_create needs.
#ifdef __GLIBC__
#define SETXID_BIT (UINT64_C(1) << 32)
#else
#define SETXID_BIT UINT64_C(0)
#endif

void weft_rt_begin_critical(struct weft_critical *section) {
  static const uint64_t all[] = {~SETXID_BIT, UINT64_MAX};
  *section = (struct weft_critical){.error = errno};
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, all, &section->mask, _NSIG / 8);
}

void weft_rt_end_critical(const struct weft_critical *section) {
  errno = section->error;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &section->mask, NULL, _NSIG / 8);
}

void *weft_rt_map(size_t size) {
  int saved = errno;
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  errno = saved;
  return start == MAP_FAILED ? NULL : start;
}

void weft_rt_unmap(void *start, size_t size) {
  int saved = errno;
  munmap(start, size);
  errno = saved;
}

void weft_rt_prefer_huge_pages(void *start, size_t size) {
  int saved = errno;
  madvise(start, size, MADV_HUGEPAGE);
  errno = saved;
}

// The C library's open, read and close are cancellation points.
void weft_rt_read_file(const char *path, bool (*take)(void *state, char byte), void *state) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  char bytes[512] = {0}; // MemorySanitizer does not see the kernel's stores
  bool wanted = fd >= 0;
  for (long count; wanted && (count = syscall(SYS_read, fd, bytes, sizeof bytes)) > 0;)
    for (long i = 0; wanted && i < count; i++) wanted = take(state, bytes[i]);
  if (fd >= 0) syscall(SYS_close, fd);
  weft_rt_end_critical(&section);
}

struct text {
  char *end, *limit;
};

static bool append(void *state, char byte) {
  struct text *text = state;
  *text->end++ = byte;
  return text->end < text->limit;
}

char *weft_rt_read_text(const char *path, char *text, size_t size) {
  struct text state = {text, text + size - 1};
  weft_rt_read_file(path, append, &state);
  *state.end = '\0';
  return text;
}

// dprintf allocates.
void weft_rt_warn_of_setting(const char *variable, const char *value, const char *expected) {
  const char *parts[] = {"weft: warning: ignoring ", variable, "=", value, ", which is not ", expected, "\n"};
  enum { COUNT = sizeof parts / sizeof *parts };
  struct iovec pieces[COUNT];
  for (size_t i = 0; i < COUNT; i++) pieces[i] = (struct iovec){(void *)parts[i], strlen(parts[i])};
  int saved = errno;
  syscall(SYS_writev, STDERR_FILENO, pieces, COUNT);
  errno = saved;
}

int weft_rt_thread_id(void) { return (int)syscall(SYS_gettid); }

bool weft_rt_thread_exists(int id) {
  int saved = errno;
  bool exists = syscall(SYS_sched_getscheduler, id) >= 0 || errno != ESRCH;
  errno = saved;
  return exists;
}

// From <linux/futex.h>, which not every C library installs.
enum { WAIT_PRIVATE = 128, WAKE_PRIVATE = 129 };

enum { SECOND = 1000 * 1000 * 1000 };

static void futex(atomic_uint *word, int operation, unsigned value, long ns) {
  int saved = errno;
  const long timeout[2] = {ns / SECOND, ns % SECOND};
  syscall(SYS_futex, word, operation, value, timeout);
  errno = saved;
}

void weft_rt_futex_wait(atomic_uint *word, unsigned value) { futex(word, WAIT_PRIVATE, value, SECOND); }
void weft_rt_futex_wait_for(atomic_uint *word, unsigned value, long ns) { futex(word, WAIT_PRIVATE, value, ns); }
void weft_rt_futex_wake(atomic_uint *word) { futex(word, WAKE_PRIVATE, 1, 0); }

static uint64_t read_clock(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t weft_rt_now_ns(void) { return read_clock(CLOCK_MONOTONIC); }

// The times that getrusage gives may be a tick old.
struct weft_usage weft_rt_thread_usage(void) {
  int saved = errno;
  struct rusage counts = {0};
  getrusage(RUSAGE_THREAD, &counts);
  struct weft_usage usage = {read_clock(CLOCK_THREAD_CPUTIME_ID), counts.ru_nivcsw, counts.ru_nvcsw};
  errno = saved;
  return usage;
}
