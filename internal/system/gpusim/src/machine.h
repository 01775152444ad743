// The state of a running kernel.
#pragma once

#include <setjmp.h>

#include "program.h"

struct launch {
  struct function *kernel;
  struct dimensions grid, block;
  uint32_t dynamic_shared;
  void **arguments;
  // The block that is running, and a number that no other block of any launch has.
  struct dimensions block_id;
  uint64_t block_serial;
  jmp_buf abandon;
  CUresult result;
};

struct frame {
  struct function *function;
  struct instruction *call; // in the caller
  struct value *slots;      // the start of one allocation, which later frames at this depth reuse
  size_t capacity;
  struct region objects[FRAME_OBJECTS];
};

struct thread {
  enum { UNSTARTED, READY, AT_BARRIER, AT_WARP, EXITED } state;
  struct launch *launch;
  uint32_t index;          // within the block
  struct instruction *now; // the instruction that it is running, waits at or has left by
  struct instruction *next;
  struct value *slots; // of the innermost frame
  LIST(struct frame) frames;
  uint32_t depth;          // of the frames that are in use
  uint32_t undefined_line; // the last load that gave undefined bits
};

// launch.c
CUresult run_launch(struct launch *launch);
struct dimensions position(struct dimensions size, uint64_t index);
PRINTF(3) _Noreturn void fault(const struct thread *t, CUresult result, const char *format, ...);
_Noreturn void fault_undefined(const struct thread *t, const char *use);

// Returns a value that must be defined for the given use.
static inline uint64_t defined(const struct thread *t, uint32_t slot, const char *use) {
  if (t->slots[slot].undefined) fault_undefined(t, use);
  return t->slots[slot].bits;
}

// interpret.c: runs a thread until it waits, exits or has executed so many instructions.
void run_thread(struct thread *t, uint32_t instructions);

// frame.c
void start_thread(struct thread *t);
void enter_function(struct thread *t);
void leave_function(struct thread *t);

// access.c
void load(struct thread *t);
void store(struct thread *t);
void update_atomically(struct thread *t);
uint64_t window(const struct thread *t, enum space space);
enum space space_of(uint64_t generic_address);

// collective.c
// Completes the warp instructions that all their threads have reached, and says whether there were any.
bool release_warps(struct thread *threads, uint32_t count);
// Completes the barrier of a block in which no thread can run, or reports why it never will complete.
void release_barrier(struct thread *threads, uint32_t count);
