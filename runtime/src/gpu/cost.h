// Estimates of what a nest costs on either side, in nanoseconds.
#ifndef WEFT_GPU_COST_H
#define WEFT_GPU_COST_H

#include "eval.h"

enum weft_side { WEFT_CPU, WEFT_GPU };

static inline double weft_lesser(double a, double b) { return a < b ? a : b; }
static inline double weft_greater(double a, double b) { return a > b ? a : b; }

// With the data in place. Until the driver has started, the card is taken to be a fast one. Its time is
// infinite if its watchdog might end a single thread.
double weft_rt_running_time(enum weft_side side, const struct weft_choice *choice, const struct weft_range *values);

struct weft_copies {
  double move;  // putting the data in place for the GPU, and bringing back what that will dirty
  double fetch; // putting it in place for the CPU
  double waits; // for kernels on managed memory
};

// Returns false if the nest does not fit on the card.
bool weft_rt_copying_time(struct weft_copies *cost, const struct weft_session *session, const struct weft_choice *choice,
                          const struct weft_evaluation *e);

// Starting the driver and compiling the nest's kernels, as far as those are still to be done.
double weft_rt_setup_time(const struct weft_choice *choice);

#endif
