// What code that is built with -fsanitize=cilk calls. It runs each task where it is spawned.
#ifndef WEFT_RACE_ABI_H
#define WEFT_RACE_ABI_H

#include "../abi.h"

#include <stddef.h>

// A place in the source: an access, a call, a spawn or a declaration.
struct weft_race_site {
  _Alignas(8) _Atomic uint64_t cache; // 0 at first
  const char *file, *function;
  const char *name; // of the variable, or of the library function that makes the access; it may be null
  const struct weft_race_site *inlined_at;
  uint32_t line, column;
};

// A context is the number of a call stack. Nothing is checked in the second, or in any call from it.
typedef uint32_t weft_context;
enum { WEFT_RACE_ROOT, WEFT_RACE_UNCHECKED };

// A function fills this in before each call. Before it returns it puts its own context here, with no site, since
// a library may call it again.
struct weft_race_caller {
  struct weft_race_site *site;
  weft_context context;
};
#define WEFT_RACE_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
WEFT_PUBLIC extern WEFT_RACE_LOCAL struct weft_race_caller weft_rt_race_caller;

// Returns the context of the function that has just been entered.
WEFT_PUBLIC weft_context weft_rt_race_enter(void);

// A detach, a reattach and a sync. A region is 0 at first. A task holds its parent's locks if `inherits` is set.
struct weft_race_region {
  uint32_t depth, pending;
};
WEFT_PUBLIC void weft_rt_race_spawn(weft_context context, struct weft_race_site *site, struct weft_race_region *region,
                                    uint64_t inherits);
WEFT_PUBLIC void weft_rt_race_end(struct weft_race_region *region);
WEFT_PUBLIC void weft_rt_race_sync(struct weft_race_region *region);

// These stand for the functions of reducers in abi.h.
WEFT_PUBLIC void *weft_rt_race_view(void *reducer, uint64_t size, weft_identity *identity, weft_reduce *reduce);
WEFT_PUBLIC void weft_rt_race_reducer_end(void *reducer);

// Accesses. The kind of one is a sum of these flags.
enum { WEFT_RACE_WRITE = 1, WEFT_RACE_ATOMIC = 2 };
WEFT_PUBLIC void weft_rt_race_read4(weft_context context, struct weft_race_site *site, const void *address);
WEFT_PUBLIC void weft_rt_race_read8(weft_context context, struct weft_race_site *site, const void *address);
WEFT_PUBLIC void weft_rt_race_write4(weft_context context, struct weft_race_site *site, const void *address);
WEFT_PUBLIC void weft_rt_race_write8(weft_context context, struct weft_race_site *site, const void *address);
// A null address is ignored.
WEFT_PUBLIC void weft_rt_race_access(weft_context context, struct weft_race_site *site, const void *address, uint64_t size,
                                     uint64_t kind);
// All that a nest will do: an access at each of the addresses `address + i*stride1 + j*stride2`.
WEFT_PUBLIC void weft_rt_race_strided(weft_context context, struct weft_race_site *site, const void *address, uint64_t size,
                                      uint64_t kind, int64_t stride1, int64_t count1, int64_t stride2, int64_t count2);

// These return how many bytes a function on strings reads, which is at most `limit`.
WEFT_PUBLIC uint64_t weft_rt_race_string_size(const char *text, uint64_t limit);
WEFT_PUBLIC uint64_t weft_rt_race_compared_size(const char *left, const char *right, uint64_t limit);

// The births of objects. Whatever was at their addresses is forgotten. Freeing a block writes all of it.
struct weft_race_global {
  const void *start;
  size_t size;
  const struct weft_race_site *site;
};
struct weft_race_module {
  struct weft_race_module *next;
  const struct weft_race_global *globals;
  size_t count;
};
WEFT_PUBLIC void weft_rt_race_register(struct weft_race_module *module);
WEFT_PUBLIC void weft_rt_race_variable(const struct weft_race_site *site, const void *start, uint64_t size);
WEFT_PUBLIC void weft_rt_race_allocated(weft_context context, struct weft_race_site *site, const void *start, uint64_t size);
WEFT_PUBLIC void weft_rt_race_freeing(weft_context context, struct weft_race_site *site, const void *start);

// Locks. Those who hold one that is `shared` do not exclude each other.
WEFT_PUBLIC void weft_rt_race_acquired(const void *lock, uint64_t shared);
WEFT_PUBLIC void weft_rt_race_releasing(const void *lock);
// An atomic exchange has put something in the place of a zero, as it does to take a spin lock.
WEFT_PUBLIC void weft_rt_race_claimed(weft_context context, struct weft_race_site *site, const void *word);

// Adds to the calling thread's count of reasons not to check, and returns the new count.
WEFT_PUBLIC int64_t weft_rt_race_suspend(int64_t change);

// Sums up the reports before an _exit, and returns the status to use in place of the program's.
WEFT_PUBLIC int weft_rt_race_exiting(int status);

#endif
