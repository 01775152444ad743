#include "control.h"
#include "../scheduler/pace.h"
#include "../scheduler/pool.h"
#include "../scheduler/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static atomic_uint chosen;

void weft_rt_cilk_stop(void) {
  if (weft_rt_pool.size && !weft_has_callers()) weft_rt_drain_pool();
}

// The pool takes its size when it is set up, so an old one has to go.
static void resize(unsigned workers) {
  weft_rt_cilk_stop();
  memset(weft_rt_worker, 0, weft_rt_pool.in_use * sizeof *weft_rt_worker);
  weft_rt_pool.size = weft_rt_pool.in_use = 0;
  weft_rt_replace_workers(workers);
  weft_set_eager(true); // with one worker, the thread had given up offering its spawns
}

int weft_rt_cilk_set(const char *name, const char *value) {
  if (!name || strcmp(name, "nworkers") != 0) return WEFT_UNKNOWN_SETTING;
  if (!value) return WEFT_NOT_A_VALUE;
  int saved = errno;
  char *rest;
  long count = strtol(value, &rest, 0);
  errno = saved;
  if (rest == value || *rest) return WEFT_NOT_A_VALUE;
  if (count < 0 || count > WEFT_MAX_WORKERS) return WEFT_OUT_OF_RANGE;
  if (weft_has_callers()) return WEFT_TOO_LATE;
  resize((unsigned)count);
  chosen = count ? (unsigned)count : (unsigned)weft_rt_workers();
  return WEFT_SET;
}

uint64_t weft_rt_cilk_workers(uint64_t usual) { return chosen ? chosen : usual; }
