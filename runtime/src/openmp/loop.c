// What the openmp target adds around the GOMP calls of a loop: the number of threads, a default
// schedule, and the caller's thread state.
#include "../scheduler/state.h"
#include "../system/profile.h"
#include "../system/stats.h"
#include "task.h"
#include "team.h"

#include <assert.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>

enum { CHUNKS_PER_THREAD = 16, SPAWN_CHUNKS_PER_THREAD = 256 };

struct weft_omp_loop {
  weft_body *body;
  void *ctx;
  unsigned user_kind; // the program's own schedule, while ours replaces it
  int user_chunk;
  struct weft_state state;
};

static_assert(sizeof(struct weft_omp_loop) <= WEFT_OMP_LOOP_SIZE, "compiled code reserves too little");
static_assert(alignof(struct weft_omp_loop) <= WEFT_OMP_LOOP_ALIGN, "compiled code aligns too little");

static bool schedule_given;

__attribute__((constructor(101))) static void start(void) {
  const char *schedule = getenv("OMP_SCHEDULE");
  schedule_given = schedule && *schedule;
}

// libgomp's default deals out single iterations, and libomp's does not balance.
static void set_default_schedule(struct weft_omp_loop *loop, uint64_t chunk) {
  omp_get_schedule(&loop->user_kind, &loop->user_chunk);
  omp_set_schedule(SCHEDULE_DYNAMIC, chunk < INT_MAX ? (int)chunk : INT_MAX);
}

static uint64_t default_chunk(uint64_t count, uint64_t options) {
  return (count - 1) / (weft_rt_omp_workers() * (options & WEFT_LOOP_OF_SPAWNS ? SPAWN_CHUNKS_PER_THREAD : CHUNKS_PER_THREAD)) + 1;
}

unsigned weft_rt_omp_begin(struct weft_omp_loop *loop, weft_body *body, void *ctx, uint64_t count,
                           uint64_t options) {
  if (!count) return 0;
  uint64_t grain = WEFT_LOOP_GRAIN(options);
  bool divisible = count > 1 && count > grain && count <= LONG_MAX / 2; // GOMP counts in longs
  bool in_team = weft_rt_omp_in_team();
  if (!in_team && !(divisible && weft_rt_omp_may_start())) {
    weft_rt_parallel_for(body, ctx, count, options);
    return 0;
  }
  weft_count(&weft_rt_stats.parallel_loops);
  if (in_team) {
    weft_rt_omp_loop_as_tasks(body, ctx, count, !divisible ? count : grain ? grain : default_chunk(count, options));
    return 0;
  }
  weft_profile_fork();
  weft_rt_state_capture(&loop->state);
  if (options & WEFT_LOOP_OF_SPAWNS) weft_state_share_errno(&loop->state);
  loop->body = body;
  loop->ctx = ctx;
  if (!schedule_given) set_default_schedule(loop, grain ? grain : default_chunk(count, options));
  return weft_omp_team_size();
}

void weft_rt_omp_run(struct weft_omp_loop *loop, uint64_t lo, uint64_t hi) {
  weft_rt_omp_shield(NULL);
  weft_omp_enter();
  if (lo < hi) weft_rt_state_run(&loop->state, loop->body, loop->ctx, lo, hi);
  weft_omp_leave();
}

void weft_rt_omp_end(struct weft_omp_loop *loop) {
  if (!schedule_given) omp_set_schedule(loop->user_kind, loop->user_chunk);
  weft_rt_state_finish(&loop->state);
  weft_profile_join();
}
