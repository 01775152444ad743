// What the code of dataflow graphs may call.
#ifndef WEFT_HPVM_ABI_H
#define WEFT_HPVM_ABI_H

#include "../abi.h"

// An arena is a list of blocks, and is null at first. Any number of threads may allocate from it at
// once. The memory is aligned to a cache line; if there is none, the program ends.
typedef _Atomic(struct weft_block *) weft_arena;
WEFT_PUBLIC void *weft_rt_arena_allocate(weft_arena *arena, uint64_t bytes);
WEFT_PUBLIC void weft_rt_arena_release(weft_arena *arena);

// The handle of a graph that is not a stream, and so has run by the time its launch returns.
#define WEFT_GRAPH_FINISHED ((struct weft_stream *)1)

// A stage works on one frame, whose arena lasts until all stages have. `launched` is a copy of the
// inputs that the stream was opened with.
typedef void weft_stage(void *frame, const void *launched, weft_arena *arena);

// A frame has frame_size bytes: first the result, then from `inputs` to `inputs_end` what was pushed.
// `launched` may be null. Each stage and edge is then added, with every edge from a lower number to a higher.
WEFT_PUBLIC struct weft_stream *weft_rt_stream_open(const void *launched, uint64_t inputs, uint64_t inputs_end,
                                                    uint64_t frame_size, uint64_t stages, uint64_t workers);
WEFT_PUBLIC void weft_rt_stream_stage(struct weft_stream *stream, uint64_t number, weft_stage *run);
WEFT_PUBLIC void weft_rt_stream_edge(struct weft_stream *stream, uint64_t from, uint64_t to);

// A push waits while too many frames are unfinished. A pop waits for the oldest, which the caller frees.
WEFT_PUBLIC void weft_rt_stream_push(struct weft_stream *stream, const void *inputs);
WEFT_PUBLIC void *weft_rt_stream_pop(struct weft_stream *stream);

// Finishes all frames and ends the stream. The handle stays valid only to pop the results that are left.
WEFT_PUBLIC void weft_rt_stream_wait(struct weft_stream *stream);

// Ends the program with a message.
_Noreturn void weft_rt_graph_fail(const char *message);

#endif
