// What compiled code may call. Nothing else is visible outside the program or library.
#ifndef WEFT_ABI_H
#define WEFT_ABI_H

#include <stdint.h>

#define WEFT_PUBLIC __attribute__((visibility("default")))

// Runs the iterations [lo, hi) of a loop, in order.
typedef void weft_body(void *ctx, uint64_t lo, uint64_t hi);

// Runs the iterations [0, count), in parallel, `grain` at a time. A grain of 0 lets the runtime
// choose. The body is never given an empty range, and must return.
WEFT_PUBLIC void weft_rt_parallel_for(weft_body *body, void *ctx, uint64_t count, uint64_t grain);

// How many threads share a loop, the caller among them. It never changes.
WEFT_PUBLIC uint64_t weft_rt_workers(void);

// Memory aligned to a cache line, or NULL.
WEFT_PUBLIC void *weft_rt_scratch(uint64_t bytes);
WEFT_PUBLIC void weft_rt_release(void *memory);

// The bytes [lo, hi) after each of `count` pointers that lie `stride` bytes apart from `start` on.
// With a stride of 0, they are after `start` itself.
struct weft_span {
  const char *start;
  int64_t stride, count, lo, hi, written;
};

// Whether nothing that is written overlaps anything else in the spans, their own rows included.
WEFT_PUBLIC int64_t weft_rt_apart(const struct weft_span *spans, int64_t count);

// One execution of a loop on the openmp target, for which compiled code reserves the space.
struct weft_omp_loop;
enum { WEFT_OMP_LOOP_SIZE = 128, WEFT_OMP_LOOP_ALIGN = 16 };

// Returns the number of threads to ask OpenMP for. Each then passes its chunks to weft_rt_omp_run,
// and the caller finishes with weft_rt_omp_end. If it returns 0 it has run the whole loop itself.
WEFT_PUBLIC unsigned weft_rt_omp_begin(struct weft_omp_loop *loop, weft_body *body, void *ctx,
                                       uint64_t count, uint64_t grain);
WEFT_PUBLIC void weft_rt_omp_run(struct weft_omp_loop *loop, uint64_t lo, uint64_t hi);
WEFT_PUBLIC void weft_rt_omp_end(struct weft_omp_loop *loop);
WEFT_PUBLIC uint64_t weft_rt_omp_workers(void);

#endif
