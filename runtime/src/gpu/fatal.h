// The errors that end a program which has data on the GPU.
#ifndef WEFT_GPU_FATAL_H
#define WEFT_GPU_FATAL_H

#include <stddef.h>

enum { WEFT_MESSAGE_BYTES = 1024 };

// Ends the process with status 1. Exit handlers do not run, as they might see stale memory.
__attribute__((format(printf, 1, 2))) _Noreturn void weft_rt_fatal(const char *format, ...);

// As realloc, for records that the runtime cannot go on without.
void *weft_rt_resize_records(void *records, size_t bytes);

#endif
