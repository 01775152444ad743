#include "thread.h"
#include "../system/host.h"
#include "state.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>

enum { MIB = 1 << 20 };

static int add_tls_size(struct dl_phdr_info *module, size_t info_size, void *total) {
  (void)info_size;
  for (int i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += module->dlpi_phdr[i].p_memsz;
  return 0;
}

size_t weft_rt_stack_overhead(void) {
  size_t size = 0;
  dl_iterate_phdr(add_tls_size, &size); // glibc takes thread-locals out of the stack
  return (size / MIB + 2) * MIB;        // and the scheduler's frames lie under the program's
}

bool weft_rt_thread_start(void *(*run)(void *), void *arg) {
  weft_rt_read_limits();
  if (!weft_rt_allocator_is_standard() || weft_rt_memory_is_limited() || weft_rt_handler_forbids_workers()) return false;
  size_t size = weft_rt_main_stack_size(), most = weft_rt_largest_stack_size() / 2; // that glibc would get
  int saved = errno;
  bool started = false;
  pthread_attr_t attr;
  if (pthread_attr_init(&attr) == 0) {
    sigset_t mask; // a thread inherits it, so there is no moment at which it could take a signal
    weft_rt_block_async_signals(&mask);
    pthread_t thread;
    started = pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED) == 0 &&
              pthread_attr_setstacksize(&attr, (size < most ? size : most) + weft_rt_stack_overhead()) == 0 &&
              pthread_create(&thread, &attr, run, arg) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attr);
  }
  errno = saved;
  return started;
}
