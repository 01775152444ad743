// What cilk/cilk_api.h calls to let a program choose its own number of workers.
#ifndef WEFT_CILK_CONTROL_H
#define WEFT_CILK_CONTROL_H

#include "../abi.h"

// The results of __cilkrts_set_param, with the values that Cilk Plus gave them.
enum weft_setting { WEFT_SET, WEFT_UNKNOWN_SETTING, WEFT_OUT_OF_RANGE, WEFT_NOT_A_VALUE, WEFT_TOO_LATE };

// Changes a setting. No thread may be in parallel code meanwhile.
WEFT_PUBLIC int weft_rt_cilk_set(const char *name, const char *value);

// Ends the workers' threads, unless they are at work. The next parallel code starts them again.
WEFT_PUBLIC void weft_rt_cilk_stop(void);

// The number of workers that the program has set, or else `usual`. Compilers take weft_rt_workers for a constant.
WEFT_PUBLIC uint64_t weft_rt_cilk_workers(uint64_t usual);

#endif
