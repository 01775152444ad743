#include "verdict.h"

#include <stdlib.h>
#include <string.h>

struct weft_verdict {
  const struct weft_check *check;
  int64_t result;
  bool steady;
  struct weft_extent read[]; // one for each area, and then the arguments
};

static void *args_of(struct weft_verdict *v) { return v->read + v->check->footprint.area_count; }
static size_t bytes_of_args(const struct weft_check *check) { return check->arg_count * sizeof(int64_t); }

int64_t weft_rt_recall_verdict(const struct weft_verdicts *all, const struct weft_check *check, const int64_t *args) {
  for (unsigned i = 0; all && i < all->count; i++)
    if (all->at[i]->check == check && !memcmp(args_of(all->at[i]), args, bytes_of_args(check))) return all->at[i]->result;
  return 0;
}

void weft_rt_keep_verdict(struct weft_verdicts *all, const struct weft_check *check, const int64_t *args, int64_t result, bool steady,
                          const struct weft_extent *read) {
  size_t bytes_read = check->footprint.area_count * sizeof *read;
  struct weft_verdict *v = malloc(sizeof *v + bytes_read + bytes_of_args(check));
  if (!v) return;
  *v = (struct weft_verdict){check, result, steady};
  memcpy(v->read, read, bytes_read);
  memcpy(args_of(v), args, bytes_of_args(check));

  bool full = all->count == WEFT_MAX_VERDICTS;
  unsigned place = full ? all->evictions++ % WEFT_MAX_VERDICTS : all->count++;
  if (full) free(all->at[place]);
  all->at[place] = v;
}

static bool has_read(const struct weft_verdict *v, struct weft_extent e) {
  for (uint32_t i = 0; i < v->check->footprint.area_count; i++)
    if (weft_overlap(v->read[i], e)) return true;
  return false;
}

void weft_rt_drop_verdicts(struct weft_verdicts *all, struct weft_extent e, bool by_kernel) {
  for (unsigned i = all ? all->count : 0; i-- > 0;) {
    struct weft_verdict *v = all->at[i];
    if ((by_kernel && v->steady) || !has_read(v, e)) continue;
    all->at[i] = all->at[--all->count];
    free(v);
  }
}

void weft_rt_distrust_types(struct weft_verdicts *all) {
  for (unsigned i = 0; i < all->count; i++) all->at[i]->steady = all->at[i]->check->steady;
}

void weft_rt_free_verdicts(struct weft_verdicts *all) {
  while (all->count) free(all->at[--all->count]);
}
