// A raised region gets as many workers as libomp would give it threads. Where the scheduler would work with
// fewer, as it does for the sake of a program's handlers or its allocator, libomp runs the original.
#include "abi.h"
#include "../scheduler/admit.h"
#include "../scheduler/loan.h"
#include "../scheduler/scheduler.h"
#include "../system/config.h"
#include "../system/host.h"

#include <errno.h>

// They are weak since a static libomp comes before the runtime in a link.
#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL int omp_get_max_threads(void);
OPTIONAL int omp_get_thread_limit(void);
OPTIONAL int omp_get_active_level(void);
OPTIONAL int omp_get_max_active_levels(void);
OPTIONAL size_t kmp_get_stacksize_s(void);

static unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }

// More threads than this gain nothing.
static unsigned usable_cpus(void) {
  static atomic_uint cpus;
  if (!cpus) cpus = min(weft_rt_unbound_cpus(), weft_rt_quota_cpus(""));
  return cpus;
}

static bool admit(int requested) {
  if (!omp_get_max_threads || !omp_get_thread_limit || !omp_get_active_level || !omp_get_max_active_levels || !kmp_get_stacksize_s) return false;
  // A team of one runs the iterations in order, and a program that asks for one may count on that.
  if (requested == 1 || requested < 0) return false;
  unsigned threads = min(requested ? (unsigned)requested : (unsigned)omp_get_max_threads(), (unsigned)omp_get_thread_limit());
  unsigned workers = weft_rt_settle_workers(weft_rt_unbound_cpus);
  if (threads == 1 && workers > 1) return false; // as for the clause: this is omp_set_num_threads(1)
  int level = omp_get_active_level();
  if (level >= omp_get_max_active_levels())
    threads = 1;
  else if (level > 0)
    return false; // a nested team

  if (threads > workers && workers < usable_cpus()) return false;
  weft_rt_limit_workers((int)threads);
  if (min(threads, workers) == 1 || weft_current()) return true;
  if (!weft_rt_memory_is_limited()) {
    enum weft_verdict verdict = weft_rt_admit(true, true);
    // OMP_STACKSIZE may have given libomp's threads more stack than the pool's have.
    if (verdict == WEFT_ON_LOAN || (verdict == WEFT_SHARED && kmp_get_stacksize_s() <= weft_rt_main_stack_size())) return true;
  }
  weft_rt_limit_workers(0);
  return false;
}

void *weft_rt_region_begin(void *raised, int requested) {
  int saved = errno;
  bool admitted = admit(requested);
  errno = saved;
  return admitted ? raised : NULL;
}

void weft_rt_region_end(void) { weft_rt_limit_workers(0); }
