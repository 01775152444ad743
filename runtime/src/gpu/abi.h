// What code compiled for the cuda target may call.
//
// Kernels compute with the host's addresses, and add an offset at each access. So the runtime is
// free to mirror any range of host memory on the device, and no pointer needs translating.
#ifndef WEFT_GPU_ABI_H
#define WEFT_GPU_ABI_H

#include "../abi.h"

#include <stddef.h>

// A footprint is a straight-line program that bounds what some code will do. Each step gives a closed
// range of integers that holds every result of its operation on the ranges of the earlier steps a
// and b. A range may be empty, and then so is whatever is computed from it, but for a hull. Ends
// saturate: INT64_MIN and INT64_MAX stand for no bound at all.
enum weft_op {
  WEFT_EMPTY,
  WEFT_CONST, // k
  WEFT_ARG,   // args[k]
  WEFT_ADD,
  WEFT_SUB,
  WEFT_MUL,
  WEFT_DIV, // towards zero; b is never 0
  WEFT_REM, // likewise
  WEFT_SHR, // a >> k, downwards
  WEFT_AND,
  WEFT_OR, // or, or exclusive or
  WEFT_MIN,
  WEFT_MAX,
  WEFT_HULL,     // what is in a or b
  WEFT_MEET,     // what is in a and b
  WEFT_BETWEEN,  // from the least of a to the greatest of b
  WEFT_LEAST,    // of a, alone
  WEFT_GREATEST, // of a, alone
  WEFT_MEAN,     // the middle of a, alone; k if a has no bound or is empty
  WEFT_SIGNED,   // a wrapped to a signed integer of k bits, up to 64
  WEFT_UNSIGNED, // a wrapped to an unsigned integer of k bits; with 64, a if it is not negative, else no bound
  // The signed integers of `bytes` bytes at the addresses in a, which lie a multiple of k from its
  // least. Memory that cannot be read holds none. With 8 bytes and `pointers`, null is left out.
  WEFT_LOAD,
};

enum {
  WEFT_POINTERS = 1,
  WEFT_STEADY = 2, // no kernel of the session changes what the program loads there
  WEFT_THROUGH = 4, // a has offsets from each of the pointers that the load b finds
  WEFT_TYPED = 8,   // it is steady for as long as the session's kernels write only floats
};

struct weft_step {
  uint8_t op, bytes, flags;
  uint16_t a, b;
  int64_t k;
};

// The steps that give the addresses of the bytes that may be read, and of those that may be written,
// through one pointer. Either range may hold bytes that belong to someone else, or to nobody. If the
// least of `dense` is positive, though, every byte of `written` is sure to be written.
struct weft_area {
  uint16_t read, written, dense;
};

struct weft_footprint {
  const struct weft_step *steps;
  const struct weft_area *areas;
  uint32_t step_count, area_count;
};

// The bits of a session's `arithmetic`.
enum {
  WEFT_FAST_MATH = 1, // the code does not mind whether subnormals are flushed to zero
  // Its kernels compute in floating point. They are not launched in a program that reads the exception
  // flags: one that imports a function for that, or has a module that defines weft_rt_reads_flags.
  WEFT_RAISES_FLAGS = 2,
  WEFT_ONLY_FLOATS = 4, // by the source's types, its kernels write no integer or pointer that the program will load
};

// What one run of a function or task has on the device. While `mirrors` is null, as it is at first,
// the host's memory is current, and compiled code gives no notice of what the host does.
struct weft_session {
  void *mirrors;
  int64_t credit; // 0 at first
  uint8_t arithmetic;
};

// What the runtime has learnt of a nest. It is all zeros at first, and threads update it in no order.
struct weft_history {
  _Atomic float scale[2]; // the measured time over the estimated, on the CPU and on the GPU; 0 until it is known
  _Atomic float spent;    // nanoseconds, since the loser was last tried
  _Atomic uint32_t trials, runs_on_gpu;
};

// A check that the host makes before some kernels. Its verdict follows from its arguments and from what its areas read.
struct weft_check {
  struct weft_footprint footprint;
  uint32_t arg_count;
  uint8_t steady; // no kernel of the session changes what it reads
  uint8_t typed;  // as WEFT_TYPED
};

// The choice between the CPU and the GPU for a loop nest. The figures of 16 bits are steps; work is
// counted in simple instructions.
struct weft_choice {
  struct weft_footprint footprint;
  uint16_t work;     // of all its launches
  uint16_t depth;    // the part of it that one thread of each launch does
  uint16_t launches; // how many there are
  uint16_t doubles;  // the part of the work that is arithmetic in double precision
  uint16_t traffic;  // the bytes of each launch's areas, added up
  uint16_t scattered; // the accesses that neighbouring threads make far apart
  uint16_t repeats;   // how often the session is sure to run the nest, from this time on
  uint8_t kernels;   // that must be compiled, up to 255
  uint8_t always;    // there is no cost model, or the programmer has asked for the GPU
  struct weft_history history;
};

// PTX as LLVM prints it, of which the driver is given one kernel at a time.
struct weft_module {
  const char *ptx;
};

enum {
  WEFT_TEAMS = 1,      // see below
  WEFT_MANAGED = 2,    // it also follows pointers into managed memory that no area describes
  WEFT_ERRNO = 4,      // it sets weft_domain_error where the host would set errno to EDOM
  WEFT_FILLS_CARD = 8, // it is unfit unless most processors get a block
  WEFT_STRIDED = 16,   // shifted left by an axis: the grid may have any length there
};

enum { WEFT_MOST_BINS = 4 };

// A kernel takes these, all as 64-bit integers:
//
//   the first `inputs` arguments;
//   for each area, its device address less its host address;
//   the place of the launch's first block in the whole grid, and the size of that, for x, y and z;
//   for each of the areas in `bins`, the start and the end of what is written.
//
// The steps in `counts` give the threads that it needs on each axis, from which the runtime shapes both
// grid and block. With WEFT_TEAMS they give the blocks, and `threads` the threads of each, of which it
// is sure to get as many as it asks for up to 256 in all.
struct weft_kernel {
  struct weft_footprint footprint;
  struct weft_module *module;
  const char *name;  // in the PTX
  const char *place; // for people: "the loop at a.c:12", or "a loop in main"
  _Atomic(void *) loaded;
  struct weft_kernel *other; // see unfit
  uint16_t inputs, flags, counts[3], threads[3];
  uint16_t shared; // a step: the bytes of dynamic shared memory, or 0
  // A step, or 0. Unless it is empty `other` runs instead, which has the same arguments, areas and first
  // steps. So it does if shared memory is too small. If there is no other, the CPU runs the loop.
  uint16_t unfit;
  uint16_t bin_count, bins[WEFT_MOST_BINS];
};

// main calls this first if it was compiled for the GPU, and then its module defines
// weft_rt_gpu_awaited, which the runtime refers to weakly: until the call, the driver is off limits.
WEFT_PUBLIC void weft_rt_gpu_start(void);

// Returns these bits. A module that has a nest whose two versions may differ in their results defines
// weft_rt_gpu_unclocked. Then nothing is timed, since every choice bears on the later ones.
enum {
  WEFT_ON_GPU = 1, // run the nest's kernels, and not its CPU version
  WEFT_TIMED = 2,  // call weft_rt_gpu_finish after either, if its end is known
};
WEFT_PUBLIC int64_t weft_rt_gpu_choose(struct weft_session *session, struct weft_choice *choice, const int64_t *args);
WEFT_PUBLIC void weft_rt_gpu_finish(struct weft_choice *choice);

// Starts a kernel. If it returns 0 it has ended the session instead, and the caller runs the loop.
WEFT_PUBLIC int64_t weft_rt_gpu_run(struct weft_session *session, struct weft_kernel *kernel, const int64_t *args);

// The verdict that was last remembered for a check with these arguments, if it still holds, and else 0.
WEFT_PUBLIC int64_t weft_rt_gpu_recall(struct weft_session *session, const struct weft_check *check, const int64_t *args);
WEFT_PUBLIC void weft_rt_gpu_remember(struct weft_session *session, const struct weft_check *check, const int64_t *args,
                                      int64_t verdict);

// The host is about to read and write these areas.
WEFT_PUBLIC void weft_rt_gpu_touch(struct weft_session *session, const struct weft_footprint *footprint,
                                   const int64_t *args);

// The host is about to give these spans to weft_rt_apart, which reads their tables of rows.
WEFT_PUBLIC void weft_rt_gpu_tables(struct weft_session *session, const struct weft_span *spans, int64_t count);

// The life of these very bytes begins or ends, so what the device has there is dropped.
WEFT_PUBLIC void weft_rt_gpu_discard(struct weft_session *session, const void *start, uint64_t bytes);

// The host is about to read a clock, which should count the kernels.
WEFT_PUBLIC void weft_rt_gpu_wait(struct weft_session *session);

// The host is about to read anything.
WEFT_PUBLIC void weft_rt_gpu_flush(struct weft_session *session);

// The host is about to read and write anything. The session may be used again.
WEFT_PUBLIC void weft_rt_gpu_end(struct weft_session *session);

// The malloc family, on managed memory where a GPU has room for it, and else on libc's heap.
// Those that take a pointer accept libc's too.
WEFT_PUBLIC void *weft_rt_managed_malloc(size_t bytes);
WEFT_PUBLIC void *weft_rt_managed_calloc(size_t count, size_t size);
WEFT_PUBLIC void *weft_rt_managed_realloc(void *old, size_t bytes);
WEFT_PUBLIC void *weft_rt_managed_reallocarray(void *old, size_t count, size_t size);
WEFT_PUBLIC void *weft_rt_managed_aligned_alloc(size_t align, size_t bytes);
WEFT_PUBLIC void *weft_rt_managed_memalign(size_t align, size_t bytes);
WEFT_PUBLIC int weft_rt_managed_posix_memalign(void **result, size_t align, size_t bytes);
WEFT_PUBLIC void *weft_rt_managed_valloc(size_t bytes);
WEFT_PUBLIC void *weft_rt_managed_pvalloc(size_t bytes);
WEFT_PUBLIC size_t weft_rt_managed_malloc_usable_size(void *memory);
WEFT_PUBLIC void weft_rt_managed_free(void *memory);

// Storage for a global or a local variable, which weft_rt_managed_free gives back. A variable cannot
// fail to exist. Once anything has gone to libc's heap, as all does before main, no WEFT_MANAGED
// kernel is launched.
WEFT_PUBLIC void *weft_rt_managed_variable(size_t bytes, size_t align);

#endif
