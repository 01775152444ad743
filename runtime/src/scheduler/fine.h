// What a thread learns of the outermost loops that it deals out, if they take only microseconds.
#ifndef WEFT_FINE_H
#define WEFT_FINE_H

#include "../abi.h"

// A skew of this much is one worker's whole share.
enum { WEFT_FULL_SKEW = 32 };

// How to share one run of a loop.
struct weft_sharing {
  int skew;       // how much more a worker keeps than it deals out; it may be negative
  bool brief;     // the loop ends too soon for a steal to pay
  uint64_t began; // or 0 if the run is not a sample
  struct weft_fine_length *length;
  struct weft_fine_loop *loop;
};

struct weft_sharing weft_rt_fine_begin(weft_body *body, uint64_t count);

// Ends a sample. `early` says that the caller was done with its share before the others were.
void weft_rt_fine_learn(const struct weft_sharing *run, bool early);

// A run that the caller begins alone, since the loop may be too short to deal out.
struct weft_solo {
  struct weft_fine_loop *loop; // or null if this run should be shared
  uint64_t began, until;       // what is left by then should be shared after all
};

struct weft_solo weft_rt_fine_begin_solo(weft_body *body, uint64_t count);
void weft_rt_fine_end_solo(const struct weft_solo *run);

#endif
