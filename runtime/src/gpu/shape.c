#include "shape.h"
#include "extent.h"

enum {
  WARP = 32,
  PLAIN_THREADS = 256,
  PLAIN_WIDTH = 64, // of a block that has more than one row
  PROMISED_THREADS = 256,
  MAX_THREADS = 1024,
  MAX_SHARED = 48 << 10,
  BLOCKS_TO_FILL = 2, // a processor
  BLOCKS_IF_UNKNOWN = 8,
  ROWS_IF_UNKNOWN = 16,
};

static const int64_t max_grid[3] = {INT32_MAX, 65535, 65535}, max_block[3] = {MAX_THREADS, MAX_THREADS, 64};

static int64_t count_of(struct weft_range r, int64_t if_unknown) {
  if (weft_is_empty(r)) return 1;
  return r.hi == INT64_MAX ? if_unknown : weft_max(r.hi, 1);
}

static int64_t parts(int64_t count, int64_t size) { return (count - 1) / size + 1; }

// Gives each axis in turn what it asks for of the threads that are left. Returns how many that makes.
static int64_t deal(struct weft_shape *shape, const int64_t asked[3], int64_t threads) {
  int64_t dealt = 1;
  for (int i = 0; i < 3; i++) dealt *= shape->block[i] = (unsigned)weft_min(weft_min(asked[i], max_block[i]), threads / dealt);
  return dealt;
}

// Returns the number of blocks, or at least INT32_MAX.
static int64_t tile(struct weft_shape *shape, const int64_t counts[3], int64_t threads) {
  int64_t rows = weft_min(counts[1], threads) * weft_min(counts[2], threads);
  int64_t width = weft_min(counts[0], weft_max(PLAIN_WIDTH, threads / rows / WARP * WARP));
  if (width > WARP / 2) width = parts(width, WARP) * WARP;
  else while (WARP % width) width++; // so that a warp holds whole rows
  deal(shape, (int64_t[]){width, counts[1], counts[2]}, threads);
  int64_t blocks = 1;
  for (int i = 0; i < 3; i++) {
    shape->grid[i] = (unsigned)weft_min(parts(counts[i], shape->block[i]), max_grid[i]);
    blocks = weft_min(blocks * shape->grid[i], INT32_MAX);
  }
  return blocks;
}

static void shape_plain(struct weft_shape *shape, const int64_t counts[3], struct weft_limits limits) {
  int64_t threads = PLAIN_THREADS;
  while (threads > limits.threads) threads /= 2;
  while (tile(shape, counts, threads) < BLOCKS_TO_FILL * limits.processors && threads > WARP) threads /= 2;
}

static bool shape_teams(struct weft_shape *shape, const int64_t counts[3], const int64_t asked[3], struct weft_limits limits) {
  int64_t total = 1;
  for (int i = 0; i < 3; i++) {
    shape->grid[i] = (unsigned)weft_min(counts[i], max_grid[i]);
    total *= weft_min(asked[i], MAX_THREADS + 1);
  }
  int64_t dealt = deal(shape, asked, weft_min(limits.threads, MAX_THREADS));
  return dealt == total || (total > PROMISED_THREADS && limits.threads >= PROMISED_THREADS);
}

bool weft_rt_choose_shape(struct weft_shape *shape, const struct weft_kernel *kernel, const struct weft_range *values,
                          struct weft_limits limits) {
  int64_t shared = kernel->shared ? weft_max(values[kernel->shared].hi, 0) : 0;
  if (shared > MAX_SHARED - limits.static_shared || limits.threads < 1) return false;
  shape->shared = (unsigned)shared;
  bool teams = kernel->flags & WEFT_TEAMS;
  int64_t wide = (int64_t)BLOCKS_IF_UNKNOWN * limits.processors * (teams ? 1 : PLAIN_THREADS), counts[3], asked[3];
  for (int i = 0; i < 3; i++) counts[i] = count_of(values[kernel->counts[i]], i ? ROWS_IF_UNKNOWN : wide);
  if (!teams) return shape_plain(shape, counts, limits), true;
  for (int i = 0; i < 3; i++) asked[i] = count_of(values[kernel->threads[i]], MAX_THREADS);
  return shape_teams(shape, counts, asked, limits);
}
