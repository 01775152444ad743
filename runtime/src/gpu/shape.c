#include "shape.h"
#include "extent.h"

enum {
  WARP = 32,
  PLAIN_THREADS = 256,
  PLAIN_WIDTH = 128, // of a block that has more than one row
  PROMISED_THREADS = 256,
  MAX_THREADS = 1024,
  MAX_SHARED = 48 << 10,
  BLOCKS_TO_FILL = 2, // a processor
  STRIDING_BLOCKS = 8, // for each processor
};

static const int64_t max_grid[3] = {INT32_MAX, 65535, 65535}, max_block[3] = {MAX_THREADS, MAX_THREADS, 64};

static int64_t count_of(struct weft_range r) { return weft_is_empty(r) ? 1 : weft_max(r.hi, 1); }

static bool is_strided(const struct weft_kernel *kernel, int axis) { return kernel->flags & WEFT_STRIDED << axis; }

static double blocks_of(const int64_t grid[3]) { return (double)grid[0] * (double)grid[1] * (double)grid[2]; }

static int64_t parts(int64_t count, int64_t size) { return (count - 1) / size + 1; }

// Gives each axis in turn what it asks for of the threads that are left. Returns how many that makes.
static int64_t deal(struct weft_shape *shape, const int64_t asked[3], int64_t threads) {
  int64_t dealt = 1;
  for (int i = 0; i < 3; i++) dealt *= shape->block[i] = (unsigned)weft_min(weft_min(asked[i], max_block[i]), threads / dealt);
  return dealt;
}

// Returns the number of blocks.
static double tile(struct weft_shape *shape, const int64_t counts[3], int64_t threads) {
  int64_t rows = weft_min(counts[1], threads) * weft_min(counts[2], threads);
  int64_t width = weft_min(counts[0], weft_max(PLAIN_WIDTH, threads / rows / WARP * WARP));
  if (width > WARP / 2) width = parts(width, WARP) * WARP;
  else while (WARP % width) width++; // so that a warp holds whole rows
  deal(shape, (int64_t[]){width, counts[1], counts[2]}, threads);
  for (int i = 0; i < 3; i++) shape->grid[i] = parts(counts[i], shape->block[i]);
  return blocks_of(shape->grid);
}

static void shape_plain(struct weft_shape *shape, const int64_t counts[3], struct weft_limits limits) {
  int64_t threads = PLAIN_THREADS;
  while (threads > limits.threads) threads /= 2;
  while (tile(shape, counts, threads) < BLOCKS_TO_FILL * limits.processors && threads > WARP) threads /= 2;
}

static bool shape_teams(struct weft_shape *shape, const int64_t counts[3], const int64_t asked[3], struct weft_limits limits) {
  int64_t total = 1;
  for (int i = 0; i < 3; i++) {
    shape->grid[i] = counts[i];
    total *= weft_min(asked[i], MAX_THREADS + 1);
  }
  int64_t dealt = deal(shape, asked, weft_min(limits.threads, MAX_THREADS));
  return dealt == total || (total > PROMISED_THREADS && limits.threads >= PROMISED_THREADS);
}

// The count on a strided axis is only a bound, and may be far too high. So those axes get no more than fills the card.
static void shorten_strided(struct weft_shape *shape, const struct weft_kernel *kernel, int processors) {
  while (blocks_of(shape->grid) > STRIDING_BLOCKS * processors) {
    int64_t *longest = NULL;
    for (int i = 0; i < 3; i++)
      if (is_strided(kernel, i) && shape->grid[i] > (longest ? *longest : 1)) longest = &shape->grid[i];
    if (!longest) return;
    double fitting = (double)*longest * STRIDING_BLOCKS * processors / blocks_of(shape->grid);
    *longest = weft_min(weft_max((int64_t)fitting, *longest / 2), *longest - 1);
  }
}

static int64_t shared_bytes(const struct weft_kernel *kernel, const struct weft_range *values) {
  return kernel->shared ? weft_max(values[kernel->shared].hi, 0) : 0;
}

bool weft_rt_suits(const struct weft_kernel *kernel, const struct weft_range *values, int processors) {
  if ((kernel->unfit && !weft_is_empty(values[kernel->unfit])) || shared_bytes(kernel, values) > MAX_SHARED) return false;
  int64_t counts[3];
  for (int i = 0; i < 3; i++)
    if ((counts[i] = count_of(values[kernel->counts[i]])) > WEFT_ADDRESS_LIMIT && !is_strided(kernel, i)) return false;
  return !(kernel->flags & WEFT_FILLS_CARD) || 4 * blocks_of(counts) >= 3 * processors;
}

bool weft_rt_choose_shape(struct weft_shape *shape, const struct weft_kernel *kernel, const struct weft_range *values,
                          struct weft_limits limits) {
  int64_t shared = shared_bytes(kernel, values), counts[3], asked[3];
  if (shared > MAX_SHARED - limits.static_shared || limits.threads < 1) return false;
  shape->shared = (unsigned)shared;
  for (int i = 0; i < 3; i++) counts[i] = count_of(values[kernel->counts[i]]), asked[i] = count_of(values[kernel->threads[i]]);
  if (!(kernel->flags & WEFT_TEAMS)) shape_plain(shape, counts, limits);
  else if (!shape_teams(shape, counts, asked, limits)) return false;
  shorten_strided(shape, kernel, limits.processors);
  return true;
}

// A slice is a part of a row, some whole rows of a plane, or some whole planes.
bool weft_rt_next_launch(struct weft_slice *slice, const struct weft_shape *shape, int64_t blocks) {
  if (slice->size[0]) {
    int axis = 0;
    while (axis < 3 && slice->first[axis] + slice->size[axis] == shape->grid[axis]) slice->first[axis++] = 0;
    if (axis == 3) return false;
    slice->first[axis] += slice->size[axis];
  }
  for (int i = 0; i < 3; i++) {
    slice->size[i] = (unsigned)weft_min(weft_min(shape->grid[i] - slice->first[i], max_grid[i]), weft_max(blocks, 1));
    blocks = slice->size[i] == shape->grid[i] ? blocks / shape->grid[i] : 1;
  }
  return true;
}
