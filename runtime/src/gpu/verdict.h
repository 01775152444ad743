// The verdicts of checks that walk a loop, which a session keeps until what they have read may change.
#ifndef WEFT_GPU_VERDICT_H
#define WEFT_GPU_VERDICT_H

#include "abi.h"
#include "extent.h"

enum { WEFT_MAX_VERDICTS = 64 };

struct weft_verdicts {
  struct weft_verdict *at[WEFT_MAX_VERDICTS];
  unsigned count, evictions;
};

// Returns 0 if none is known.
int64_t weft_rt_recall_verdict(const struct weft_verdicts *verdicts, const struct weft_check *check, const int64_t *args);

// `read` has an extent for each of the check's areas. With `steady`, no kernel changes those.
void weft_rt_keep_verdict(struct weft_verdicts *verdicts, const struct weft_check *check, const int64_t *args, int64_t result, bool steady,
                          const struct weft_extent *read);

// Drops those that have read any of e, which the host or a kernel may write.
void weft_rt_drop_verdicts(struct weft_verdicts *verdicts, struct weft_extent e, bool by_kernel);
void weft_rt_distrust_types(struct weft_verdicts *verdicts);
void weft_rt_free_verdicts(struct weft_verdicts *verdicts);

#endif
