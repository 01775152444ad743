#include "thread.h"
#include "state.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

static int add_tls_size(struct dl_phdr_info *module, size_t info_size, void *total) {
  (void)info_size;
  for (int i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += module->dlpi_phdr[i].p_memsz;
  return 0;
}

static size_t stack_size(void) {
  enum { MIB = 1 << 20 };
  size_t size = (sizeof(void *) >= 8 ? 1024 : 64) * (size_t)MIB; // stands in for "unlimited"
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < SIZE_MAX / 2) size = limit.rlim_cur;
  dl_iterate_phdr(add_tls_size, &size); // glibc takes thread-locals out of the stack
  return (size / MIB + 2) * MIB;        // and the scheduler's frames lie under the program's
}

bool weft_rt_thread_start(void *(*run)(void *), void *arg) {
  int saved = errno;
  bool started = false;
  pthread_attr_t attr;
  if (pthread_attr_init(&attr) == 0) {
    sigset_t mask; // a thread inherits it, so there is no moment at which it could take a signal
    weft_rt_block_async_signals(&mask);
    pthread_t thread;
    started = pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED) == 0 &&
              pthread_attr_setstacksize(&attr, stack_size()) == 0 &&
              pthread_create(&thread, &attr, run, arg) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attr);
  }
  errno = saved;
  return started;
}

struct weft_stack weft_rt_thread_stack(void) {
  int saved = errno;
  struct weft_stack stack = {UINTPTR_MAX, UINTPTR_MAX};
  pthread_attr_t attr;
  if (pthread_getattr_np(pthread_self(), &attr) == 0) {
    void *low;
    size_t size;
    if (pthread_attr_getstack(&attr, &low, &size) == 0)
      stack = (struct weft_stack){(uintptr_t)low, (uintptr_t)low + size};
    pthread_attr_destroy(&attr);
  }
  errno = saved;
  return stack;
}

#ifdef SYS_futex

// From <linux/futex.h>, which not every C library installs.
enum { WAIT_PRIVATE = 128, WAKE_PRIVATE = 129 };

static void futex(atomic_uint *word, int operation, unsigned value) {
  int saved = errno;
  const long one_second[2] = {1, 0};
  syscall(SYS_futex, word, operation, value, one_second);
  errno = saved;
}

void weft_rt_futex_wait(atomic_uint *word, unsigned value) { futex(word, WAIT_PRIVATE, value); }
void weft_rt_futex_wake(atomic_uint *word) { futex(word, WAKE_PRIVATE, 1); }

#else

void weft_rt_futex_wait(atomic_uint *word, unsigned value) {
  int saved = errno;
  if (*word == value) nanosleep(&(struct timespec){.tv_nsec = 200 * 1000}, NULL);
  errno = saved;
}

void weft_rt_futex_wake(atomic_uint *word) { (void)word; }

#endif

uint64_t weft_rt_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
