// What the runtime needs from the kernel. These functions may be called in a signal handler: none
// allocates, takes a lock, is a cancellation point or changes errno.
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// None of the program's handlers runs in a critical section and the thread is not cancelled there, so
// it always reaches its end, which restores errno. It costs two system calls.
struct weft_critical {
  sigset_t mask; // the thread's own
  int error;
};

void weft_rt_begin_critical(struct weft_critical *section);
void weft_rt_end_critical(const struct weft_critical *section);

// Returns zeroed pages, or null.
void *weft_rt_map(size_t size);
void weft_rt_unmap(void *start, size_t size);
void weft_rt_prefer_huge_pages(void *start, size_t size);

// Passes the bytes of a file to `take`, in order, for as long as it returns true.
void weft_rt_read_file(const char *path, bool (*take)(void *state, char byte), void *state);

// Reads the start of a file as a string, which is empty if there is no such file. Returns text.
char *weft_rt_read_text(const char *path, char *text, size_t size);

// Says on stderr that a variable of the environment has a bad value.
void weft_rt_warn_of_setting(const char *variable, const char *value, const char *expected);

// The kernel's number for the calling thread, and whether such a thread is still there.
int weft_rt_thread_id(void);
bool weft_rt_thread_exists(int id);

// Sleeps while *word is value, for at most a second or the given time. It may also return for no reason.
void weft_rt_futex_wait(atomic_uint *word, unsigned value);
void weft_rt_futex_wait_for(atomic_uint *word, unsigned value, long ns);
void weft_rt_futex_wake(atomic_uint *word);

uint64_t weft_rt_now_ns(void);

// The calling thread's CPU time, and how often it has left its CPU: though it could run on, and to wait.
struct weft_usage {
  uint64_t cpu_ns;
  long preemptions, waits;
};

struct weft_usage weft_rt_thread_usage(void);

#endif
