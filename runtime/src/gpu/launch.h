// Running a kernel.
#ifndef WEFT_GPU_LAUNCH_H
#define WEFT_GPU_LAUNCH_H

#include "abi.h"

// The driver is ready. If this returns false the kernel has not run, and the session is intact.
// If the loop would have set errno, it sets *error.
bool weft_rt_run_kernel(struct weft_session *session, struct weft_kernel *kernel, const int64_t *args, int *error);

#endif
