// The choice between the CPU and the GPU.
#ifndef WEFT_GPU_CHOOSE_H
#define WEFT_GPU_CHOOSE_H

#include "abi.h"

// Returns what weft_rt_gpu_choose does. With WEFT_ON_GPU, the driver is ready.
int64_t weft_rt_choose_side(struct weft_session *session, struct weft_choice *choice, const int64_t *args);

// The nest has ended, for which this thread was last told WEFT_TIMED.
void weft_rt_stop_timing(struct weft_choice *choice);

#endif
