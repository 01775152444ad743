// What compiled code may call. Nothing else is visible outside the program or library.
#ifndef WEFT_ABI_H
#define WEFT_ABI_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define WEFT_PUBLIC __attribute__((visibility("default")))

// Runs the iterations [lo, hi) of a loop, in order.
typedef void weft_body(void *ctx, uint64_t lo, uint64_t hi);

// Runs the iterations [0, count), in parallel, a grain at a time, or a multiple of a large grain. With
// a grain of 0 the runtime chooses. The body is never given an empty range, and must return.
// `options` is the grain, plus flags: the body may call malloc or unknown code; the program spawned the
// iterations, so each may read the caller's errno, and any may be far longer than the others.
#define WEFT_LOOP_ALLOCATES (UINT64_C(1) << 63)
#define WEFT_LOOP_OF_SPAWNS (UINT64_C(1) << 62)
#define WEFT_LOOP_GRAIN(options) ((options) & (WEFT_LOOP_OF_SPAWNS - 1))
WEFT_PUBLIC void weft_rt_parallel_for(weft_body *body, void *ctx, uint64_t count, uint64_t options);

// Markers. Some things that a program does cannot be noticed in time, or only by system calls in every
// loop. So a module that may do one of them defines a weak symbol, and the runtime tests for that:
//
//   weft_rt_uses_signals       installs a handler, signals a thread, or makes one cancellable anywhere
//   weft_rt_handles_faults     may install a handler for SIGSEGV, SIGBUS or SIGFPE
//   weft_rt_awaits_signals     collects signals that it has blocked
//   weft_rt_reads_flags        reads the floating-point exception flags
//   weft_rt_forks              calls fork
//   weft_rt_handler_calls_out  has what may be a handler, which may reach fork or another module
//   weft_rt_sets_memory_limit  sets RLIMIT_AS or RLIMIT_DATA
//   weft_rt_sets_stack_limit   sets RLIMIT_STACK

// How many threads share a loop, the caller among them. Only __cilkrts_set_param changes it, while no parallel code runs.
WEFT_PUBLIC uint64_t weft_rt_workers(void);

// Which of them is calling.
WEFT_PUBLIC uint64_t weft_rt_worker_number(void);

// From now on, an outermost loop or tree of spawns that this thread starts has at most n workers, the
// caller among them. 0 lifts the limit. A limit marks the work as that of an OpenMP construct, which may run
// on libomp's team: it must not ask OpenMP about its team, or be left by a jump. So lift it after the construct.
WEFT_PUBLIC void weft_rt_limit_workers(int n);

// A spawn and a sync, where `mark` belongs to the sync region and is 0 at first:
//
//   if (weft_rt_eager && (ctx = weft_rt_reserve(size))) { fill ctx; mark = weft_rt_spawn(body, mark); }
//   else run the task;
//
//   if (mark) { weft_rt_sync(mark); mark = 0; }
//
// A function may not end before its syncs, and a body must return.
typedef void weft_task_body(void *ctx);
enum { WEFT_CONTEXT_ALIGN = 16 };
WEFT_PUBLIC extern _Thread_local atomic_bool weft_rt_eager;
WEFT_PUBLIC void *weft_rt_reserve(uint64_t size);
WEFT_PUBLIC uint64_t weft_rt_spawn(weft_task_body *body, uint64_t mark);
WEFT_PUBLIC void weft_rt_sync(uint64_t mark);

// A reducer is named by the address of its leftmost view. One that is not global is begun and ended.
typedef void weft_identity(void *view);
typedef void weft_reduce(void *left, void *right);
WEFT_PUBLIC void weft_rt_reducer_begin(void *reducer);
WEFT_PUBLIC void weft_rt_reducer_end(void *reducer);
WEFT_PUBLIC void *weft_rt_reducer_view(void *reducer, uint64_t size, weft_identity *identity,
                                       weft_reduce *reduce);

// The choice between a nest and its new version, around the checks and whichever code then runs:
//
//   token = weft_rt_choose(&site, cycles, standing);
//   if (token & 1 && the tests pass) run the new version; else run the original;
//   if ((uint64_t)token > 1) weft_rt_chosen(&site, token);
//
// `cycles` is the cost model's estimate of the original. A test that fails puts the number of its stage in the token; the
// first stage is for the tests on which only speed depends. The second call need not come. A site is zero at first, but
// for the unit and the key by which a profile names it.
struct weft_site;
enum { WEFT_SITE_SIZE = 256, WEFT_SITE_ALIGN = 64, WEFT_SITE_UNIT = 52, WEFT_SITE_KEY = 56 };
enum { WEFT_STAGE_SHIFT = 17, WEFT_STAGES = 32 };
enum weft_standing {
  WEFT_UNSURE,    // that the new version wins
  WEFT_SURE,
  WEFT_UNCLOCKED, // the versions may differ in their bits, so it is always the new one
  WEFT_TOO_SMALL, // it is always the original, and the call is only counted
};
WEFT_PUBLIC int64_t weft_rt_choose(struct weft_site *site, int64_t cycles, int64_t standing);
WEFT_PUBLIC void weft_rt_chosen(struct weft_site *site, int64_t token);

// A nest's size is ored with this before it is tested. It is 0, unless a profile is counting the nests that are too small.
#define WEFT_SIZE_BIAS (INT64_C(1) << 62)
WEFT_PUBLIC extern _Atomic int64_t weft_rt_size_bias;
WEFT_PUBLIC int64_t weft_rt_bias(void);

// The same choice within one run, for a version that can hand over to the original at any iteration. Each call returns
// twice the number of iterations to run next, plus 1 if the new version is to run them. After 0, the rest is the
// original's. The words are 0 at first.
enum { WEFT_SLICES_WORDS = 4 };
WEFT_PUBLIC int64_t weft_rt_next_slice(int64_t words[WEFT_SLICES_WORDS], int64_t iterations);

// Memory aligned to a cache line, or NULL. The function that takes it releases it, before it returns or
// comes to the same call again.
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

// The addresses from lo up to hi, or none if hi is not above lo.
struct weft_hull {
  int64_t lo, hi;
};

// The table has a row of one hull for each array, and is overwritten. Bit i of `written` is set if array i is.
// With `each`, the answer is whether no written hull meets a hull of another row. Without, it is whether
// no written array, all rows taken together, meets another array.
WEFT_PUBLIC int64_t weft_rt_hulls_apart(struct weft_hull *table, int64_t rows, int64_t arrays, uint64_t written, int64_t each);

// A loop that runs ahead. Chunks of its iterations run at once and write only their logs, which are then
// committed in order:
//
//   if (loop = weft_rt_ahead_begin(...)) {
//     while (tasks = weft_rt_ahead_round(loop))
//       in so many tasks: while (chunk = weft_rt_ahead_take(loop)) {
//         if (!_setjmp(chunk->checkpoint)) run it, and fill in its hulls, logged and outcome;
//         weft_rt_ahead_finish(loop, chunk);
//         while (chunk = weft_rt_ahead_turn(loop))
//           if (weft_rt_ahead_accept(loop, chunk)) { replay it; weft_rt_ahead_retire(loop, chunk); }
//       }
//     done = weft_rt_ahead_end(loop);
//   }
//
// The iterations from `done` on are left to the caller. With GUARDED, a fault in a chunk comes back at its
// checkpoint. With ON_CALLER, the turns are taken after the tasks have ended, and need not return. With TIMED,
// the loop gives up if they take too long. `cycles` estimates an iteration. A chunk is too long once it has spent
// its fuel, which another thread may take away.
// Bit j of clashes[i] says that hull i is read, hull j is written, and they must not meet. A loop starts with
// room for the values that it carries, and a log has room for one entry beyond its limit.
enum { WEFT_AHEAD_GUARDED = 1, WEFT_AHEAD_ON_CALLER = 2, WEFT_AHEAD_TIMED = 4 };
enum { WEFT_AHEAD_HULLS = 64, WEFT_AHEAD_VALUES = 16, WEFT_AHEAD_VALUE_SIZE = 16, WEFT_AHEAD_ENTRY_SIZE = 4096 };
enum { WEFT_CHUNK_LEFT, WEFT_CHUNK_FINISHED, WEFT_CHUNK_TOO_LONG };
struct weft_ahead;
struct weft_chunk {
  int64_t first, end;
  char *log, *limit, *logged;
  int64_t outcome;
  _Atomic int64_t fuel;
  void *checkpoint;
  struct weft_hull hulls[WEFT_AHEAD_HULLS];
};
WEFT_PUBLIC struct weft_ahead *weft_rt_ahead_begin(int64_t iterations, int64_t cycles, int64_t fuel, int64_t workers,
                                                   const uint64_t *clashes, int64_t hulls, int64_t options);
WEFT_PUBLIC int64_t weft_rt_ahead_round(struct weft_ahead *loop);
WEFT_PUBLIC struct weft_chunk *weft_rt_ahead_take(struct weft_ahead *loop);
WEFT_PUBLIC void weft_rt_ahead_finish(struct weft_ahead *loop, struct weft_chunk *chunk);
WEFT_PUBLIC struct weft_chunk *weft_rt_ahead_turn(struct weft_ahead *loop);
WEFT_PUBLIC int64_t weft_rt_ahead_accept(struct weft_ahead *loop, struct weft_chunk *chunk);
WEFT_PUBLIC void weft_rt_ahead_retire(struct weft_ahead *loop, struct weft_chunk *chunk);
WEFT_PUBLIC int64_t weft_rt_ahead_end(struct weft_ahead *loop);

// Whether the callee is one of the known functions.
WEFT_PUBLIC int64_t weft_rt_among(const void *const *known, int64_t count, const void *callee);

// Returns the address if so many bytes, at most 8, can be read there, and else that of some zeros. But if a
// handler might make them readable, it returns NULL.
WEFT_PUBLIC const void *weft_rt_readable(const void *address, uint64_t size);

// Reports whether all of so many bytes can be read from an address on.
WEFT_PUBLIC int64_t weft_rt_readable_range(const void *address, int64_t size);

// Whether malloc and free are the C library's, so that the iterations of a loop may call them at once.
WEFT_PUBLIC int64_t weft_rt_library_heap(void);

// Whether operator new and operator delete are those of the C++ library, so that a loop may do without them.
WEFT_PUBLIC int64_t weft_rt_library_new(void);

// Between these no floating-point exception traps. The second puts the flags back as they were, and says
// whether any new one was raised. Each takes the memory for the results, so that LLVM keeps the
// arithmetic between them. They exist on the machines for which weft writes vector code.
WEFT_PUBLIC uint64_t weft_rt_hold_flags(void *results);
WEFT_PUBLIC int64_t weft_rt_resume_flags(uint64_t held, void *results);

// One execution of a loop on the openmp target, for which compiled code reserves the space.
struct weft_omp_loop;
enum { WEFT_OMP_LOOP_SIZE = 128, WEFT_OMP_LOOP_ALIGN = 16 };

// Returns the number of threads to ask OpenMP for. Each then passes its chunks to weft_rt_omp_run,
// and the caller finishes with weft_rt_omp_end. If it returns 0 it has run the whole loop itself.
WEFT_PUBLIC unsigned weft_rt_omp_begin(struct weft_omp_loop *loop, weft_body *body, void *ctx,
                                       uint64_t count, uint64_t options);
WEFT_PUBLIC void weft_rt_omp_run(struct weft_omp_loop *loop, uint64_t lo, uint64_t hi);
WEFT_PUBLIC void weft_rt_omp_end(struct weft_omp_loop *loop);
WEFT_PUBLIC uint64_t weft_rt_omp_workers(void);
WEFT_PUBLIC uint64_t weft_rt_omp_worker_number(void);

// As weft_rt_reserve, for a task that OpenMP will run.
WEFT_PUBLIC void *weft_rt_omp_reserve(uint64_t size);

#endif
