// Moves pieces of rows to and from a buffer in which each row is a column, so that a vector can hold one element of each.
#ifndef WEFT_TRANSPOSE_H
#define WEFT_TRANSPOSE_H

#include "../abi.h"

// Element y of a row lies y * stride bytes after its origin. Only those from first up to end may be touched.
struct weft_row {
  uintptr_t origin;
  int64_t first, end;
};

// Each copies the elements from first up to end that the rows have. Element y of row x is buffer[(y - first) * pitch + x].
// An element has 4 or 8 bytes, and stride is that, or its negative.
WEFT_PUBLIC void weft_rt_rows_to_columns(void *buffer, int64_t pitch, const struct weft_row *rows, int64_t count, int64_t stride,
                                         int64_t first, int64_t end);
WEFT_PUBLIC void weft_rt_columns_to_rows(void *buffer, int64_t pitch, const struct weft_row *rows, int64_t count, int64_t stride,
                                         int64_t first, int64_t end);

#endif
