#include "fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void weft_rt_fatal(const char *format, ...) {
  char text[2 * WEFT_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  if (ftrylockfile(stdout) == 0) fflush(stdout);
  dprintf(2, "weft: error: %s\n", text);
  _exit(1);
}

void *weft_rt_resize_records(void *records, size_t bytes) {
  records = realloc(records, bytes);
  if (!records) weft_rt_fatal("out of memory for the records of what is on the GPU");
  return records;
}
