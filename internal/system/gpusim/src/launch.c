// Runs a grid: one block at a time, whose threads take turns on the calling host thread.
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

#include "machine.h"

// Turns end so that a thread may spin until another acts. Shuffled turns are short, to bring out races.
enum { TURN = 1 << 16, SHUFFLED_TURN = 64 };

// The driver's lock guards these. Threads keep their frames' memory from one launch to the next.
static struct thread threads[MAX_BLOCK_THREADS];
static uint64_t blocks_run, draws;

struct dimensions position(struct dimensions size, uint64_t index) {
  uint64_t row = index / size.along[0];
  return (struct dimensions){
      {(uint32_t)(index % size.along[0]), (uint32_t)(row % size.along[1]), (uint32_t)(row / size.along[1])}};
}

void fault(const struct thread *t, CUresult result, const char *format, ...) {
  char what[512];
  va_list args;
  va_start(args, format);
  vsnprintf(what, sizeof what, format, args);
  va_end(args);
  struct launch *launch = t->launch;
  const uint32_t *block = launch->block_id.along;
  struct dimensions id = position(launch->block, t->index);
  launch->result = finding(result, "kernel %s, PTX line %u, block (%u,%u,%u), thread (%u,%u,%u): %s", launch->kernel->name,
                           t->now->line, block[0], block[1], block[2], id.along[0], id.along[1], id.along[2], what);
  longjmp(launch->abandon, 1);
}

void fault_undefined(const struct thread *t, const char *use) {
  if (!t->undefined_line) fault(t, CUDA_ERROR_LAUNCH_FAILED, "%s depends on an uninitialised register", use);
  fault(t, CUDA_ERROR_LAUNCH_FAILED, "%s depends on uninitialised data, last loaded at line %u", use, t->undefined_line);
}

// SplitMix64.
static uint64_t draw(uint64_t bound) {
  uint64_t z = settings.seed + ++draws * UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
  return (z ^ z >> 31) % bound;
}

static uint64_t gcd(uint64_t a, uint64_t b) { return b ? gcd(b, a % b) : a; }

// Visits 0 to count-1 by a stride that is coprime to count, which needs no memory even for a huge grid.
struct tour {
  uint64_t count, at, stride;
};

static struct tour plan_tour(uint64_t count) {
  if (!settings.seed) return (struct tour){count, count - 1, 1};
  struct tour tour = {count, draw(count), 0};
  do tour.stride = draw(count);
  while (gcd(count, tour.stride) != 1);
  return tour;
}

static uint64_t visit(struct tour *tour) {
  tour->at += tour->stride;
  return tour->at < tour->count ? tour->at : (tour->at -= tour->count);
}

static void take_turn(struct thread *t) {
  if (t->state == UNSTARTED) start_thread(t);
  if (t->state == READY) run_thread(t, settings.seed ? 1 + (uint32_t)draw(SHUFFLED_TURN) : TURN);
}

static void run_block(struct launch *launch) {
  uint32_t count = (uint32_t)volume(launch->block);
  for (uint32_t i = 0; i < count; i++) {
    threads[i].launch = launch;
    threads[i].index = i;
    threads[i].state = UNSTARTED;
  }
  for (;;) {
    uint32_t ready = 0, exited = 0;
    struct tour tour = plan_tour(count);
    for (uint32_t i = 0; i < count; i++) {
      struct thread *t = &threads[visit(&tour)];
      take_turn(t);
      ready += t->state == READY;
      exited += t->state == EXITED;
    }
    if (exited == count) return;
    if (!release_warps(threads, count) && !ready) release_barrier(threads, count);
  }
}

static void run_grid(struct launch *launch) {
  launch->kernel->module->shared.at[DYNAMIC_SHARED].region.size = launch->dynamic_shared;
  struct tour tour = plan_tour(volume(launch->grid));
  for (uint64_t i = 0; i < tour.count; i++) {
    launch->block_id = position(launch->grid, visit(&tour));
    launch->block_serial = ++blocks_run;
    run_block(launch);
  }
}

CUresult run_launch(struct launch *launch) {
  // The host's rounding mode, flushing and exception flags are not the device's.
  fenv_t host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
  if (!setjmp(launch->abandon)) run_grid(launch);
  fesetenv(&host);
  return launch->result;
}
