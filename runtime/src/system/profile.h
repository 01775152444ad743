// What WEFT_PROFILE=FILE records. command/internal/profile reads it.
#ifndef WEFT_PROFILE_H
#define WEFT_PROFILE_H

#include "../abi.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

// How a run of a nest went. The stages of a version's tests, from 1, follow WEFT_RAN_FAILED.
enum weft_ran { WEFT_RAN_PARALLEL, WEFT_RAN_ALONE, WEFT_RAN_SMALL, WEFT_RAN_LOST, WEFT_RAN_INSIDE, WEFT_RAN_FAILED };
enum { WEFT_OUTCOMES = WEFT_RAN_FAILED + WEFT_STAGES };

struct weft_tally {
  uint32_t unit;
  uint64_t key;
  _Atomic uint64_t began, weight; // of its latest run
  _Atomic uint64_t short_runs;
  _Atomic uint64_t runs[WEFT_OUTCOMES], ns[WEFT_OUTCOMES];
};

// A program and each of its libraries may have a copy of the runtime. They share this, and write one file.
struct weft_profile {
  atomic_bool on, started;
  _Atomic int regions; // in which threads share work, just now
  _Atomic uint64_t parallel_ns, forked, brief_runs;
  _Atomic uint32_t tally_count;
  struct weft_tally *tallies;
  uint64_t began, began_at; // by the monotonic clock, and by the calendar
  pid_t process;
  long rank;
  char path[PATH_MAX], own_path[PATH_MAX + 32];
  // A build with -fweft-profile sets these.
  void (*sampler)(int signal);
  void (*restart_sampling)(void);
  void (*print_samples)(FILE *);
};

WEFT_PUBLIC extern struct weft_profile weft_rt_profile;

// Reads the variable, unless that has been done.
void weft_rt_profile_start(void);

// Returns the tally whose number is in *slot, which is 0 at first, or null if there is no room for one.
struct weft_tally *weft_rt_profile_tally(_Atomic uint32_t *slot, uint32_t unit, uint64_t key);

// Reading the clock at each short run would slow the program down. So these two return for how many runs this one's
// time is to stand, or 0. The first counts a run that is too small or inside parallel code, and the second is for any other.
unsigned weft_rt_profile_brief(struct weft_tally *tally, enum weft_ran outcome);
unsigned weft_rt_profile_weight(struct weft_tally *tally, int64_t cycles);

// Adds the time of a run, by the tally's weight.
void weft_rt_profile_time(struct weft_tally *tally, unsigned outcome, uint64_t ns);

void weft_rt_profile_region(int change);

static inline bool weft_is_profiling(void) { return atomic_load_explicit(&weft_rt_profile.on, memory_order_relaxed); }

// These stand around an outermost region in which threads share work.
static inline void weft_profile_fork(void) {
  if (weft_is_profiling()) weft_rt_profile_region(1);
}

static inline void weft_profile_join(void) {
  if (weft_is_profiling()) weft_rt_profile_region(-1);
}

#endif
