// The stack that a thread is running on, and whether a signal handler is running there. These
// functions may be called in a handler, and leave errno as it was.
#ifndef WEFT_STACK_H
#define WEFT_STACK_H

#include <stdbool.h>
#include <stdint.h>

enum weft_stack_kind {
  WEFT_FOREIGN_STACK, // a coroutine's or a handler's; its bounds are those of the memory around it
  WEFT_MAIN_STACK,
  WEFT_THREAD_STACK,
};

struct weft_stack {
  uintptr_t low, high;
  enum weft_stack_kind kind;
};

#define WEFT_HERE ((uintptr_t)__builtin_frame_address(0))

static inline bool weft_stack_holds(struct weft_stack stack, uintptr_t address) {
  return stack.low <= address && address < stack.high;
}

// Finds the caller's stack, which takes tens of microseconds. If it cannot, the bounds are both 0.
// The main thread's bounds follow from the last weft_rt_read_limits.
struct weft_stack weft_rt_find_stack(void);

// The last stack that was found for this thread, by those who care to keep it.
extern _Thread_local struct weft_stack weft_rt_stack;

// Reports whether weft_rt_stack is the one that holds an address, and brings its size up to date.
bool weft_rt_is_on_known_stack(uintptr_t address);

// Reports whether the caller, whose stack has just been found, may be inside a signal handler.
bool weft_rt_may_be_in_handler(struct weft_stack stack);

// Reports whether the program has set the action of a signal.
bool weft_rt_action_was_set(int signal);

#endif
