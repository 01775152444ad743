// What the test programs share. With -DOPENMP they reach the runtime as the openmp target does.
#include "../src/abi.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(ok) \
  ((ok) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #ok), _Exit(1)))

#ifdef OPENMP
void GOMP_parallel_loop_runtime(void (*)(void *), void *, unsigned, long, long, long, unsigned);
bool GOMP_loop_runtime_next(long *, long *);
void GOMP_loop_end_nowait(void);

static inline void take_chunks(void *loop) {
  for (long lo, hi; GOMP_loop_runtime_next(&lo, &hi);) weft_rt_omp_run(loop, lo, hi);
  GOMP_loop_end_nowait();
}

static inline void parallel_for(weft_body *body, void *ctx, uint64_t count, uint64_t grain) {
  alignas(WEFT_OMP_LOOP_ALIGN) char space[WEFT_OMP_LOOP_SIZE];
  unsigned threads = weft_rt_omp_begin((void *)space, body, ctx, count, grain);
  if (!threads) return;
  GOMP_parallel_loop_runtime(take_chunks, space, threads, 0, count, 1, 0);
  weft_rt_omp_end((void *)space);
}
#define workers weft_rt_omp_workers
#else
#define parallel_for weft_rt_parallel_for
#define workers weft_rt_workers
#endif

struct meeting {
  void (*visit)(uint64_t i);
  atomic_uint arrived;
};

static inline void attend(void *arg, uint64_t lo, uint64_t hi) {
  struct meeting *m = arg;
  CHECK(hi == lo + 1);
  m->arrived++;
  while (m->arrived < workers()) sched_yield();
  m->visit(lo);
}

// Runs one iteration on each worker. It hangs unless all of them can be had at once.
static inline void on_every_worker(void (*visit)(uint64_t i)) {
  parallel_for(attend, &(struct meeting){.visit = visit}, workers(), 1);
}

static inline void mark(void *marks, uint64_t lo, uint64_t hi) {
  CHECK(lo < hi);
  for (uint64_t i = lo; i < hi; i++) ((char *)marks)[i]++;
}

static inline void check_each_runs_once(uint64_t count, uint64_t grain) {
  char *marks = calloc(count + 1, 1);
  parallel_for(mark, marks, count, grain);
  for (uint64_t i = 0; i <= count; i++) CHECK(marks[i] == (i < count));
  free(marks);
}
