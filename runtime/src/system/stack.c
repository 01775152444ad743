// pthread_getattr_np allocates, and knows nothing of coroutines. So a stack is found in the kernel's
// list of mappings, and a running handler by the frame that the kernel has put on that stack.
#include "stack.h"
#include "profile.h"
#include "host.h"
#include "system.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <unistd.h>

_Thread_local struct weft_stack weft_rt_stack;

// Bounds

// A search through lines that begin like "7f00-7f80 rw-p", for the run of adjacent readable mappings
// around an address. A guard page or a gap ends a run.
struct search {
  uintptr_t address;
  struct weft_stack run;
  enum { START, END, ACCESS, REST } field;
  uintptr_t bounds[2]; // of this line
};

static bool parse_mapping(void *state, char byte) {
  struct search *s = state;
  if (byte == '\n') {
    s->field = START;
    s->bounds[START] = s->bounds[END] = 0;
  } else if (s->field == ACCESS) {
    s->field = REST;
    if (byte != 'r') return true;
    if (s->bounds[START] != s->run.high) s->run.low = s->bounds[START];
    s->run.high = s->bounds[END];
    return s->run.high <= s->address;
  } else if (s->field != REST) {
    if (byte == '-' || byte == ' ')
      s->field++;
    else
      s->bounds[s->field] = 16 * s->bounds[s->field] + (uintptr_t)(byte <= '9' ? byte - '0' : byte - 'a' + 10);
  }
  return true;
}

static struct weft_stack mapping_around(uintptr_t address) {
  // The first is empty once the main thread has ended, and emulators have only the first.
  static const char *const lists[] = {"/proc/self/maps", "/proc/thread-self/maps"};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
    struct search search = {.address = address};
    weft_rt_read_file(lists[i], parse_mapping, &search);
    if (weft_stack_holds(search.run, address)) return search.run;
  }
  return (struct weft_stack){0};
}

// The kernel leaves some random bytes at the top of the main stack.
static struct weft_stack main_stack(void) {
  uintptr_t top = getauxval(AT_RANDOM), size = weft_rt_main_stack_size();
  return (struct weft_stack){top > size ? top - size : 0, top, WEFT_MAIN_STACK};
}

struct weft_stack weft_rt_find_stack(void) {
  uintptr_t here = WEFT_HERE, descriptor = (uintptr_t)pthread_self(); // which tops a thread's stack
  struct weft_stack initial = main_stack(), around = mapping_around(here);
  if (weft_stack_holds(around, initial.high)) return initial;
  if (weft_stack_holds(around, descriptor) && here < descriptor) return (struct weft_stack){around.low, descriptor, WEFT_THREAD_STACK};
  if (!around.high && weft_stack_holds(initial, here) && weft_rt_thread_id() == getpid()) // there is no /proc
    return (struct weft_stack){initial.low, initial.high, WEFT_FOREIGN_STACK};
  return around;
}

bool weft_rt_is_on_known_stack(uintptr_t address) {
  if (weft_rt_stack.kind == WEFT_MAIN_STACK && weft_rt_host_sets_stack_limit()) {
    weft_rt_read_limits();
    weft_rt_stack = main_stack();
  }
  return weft_stack_holds(weft_rt_stack, address);
}

// Signal frames

// A handler may have been taken down while it runs, but its flags stay. Only exec clears them.
bool weft_rt_action_was_set(int signal) {
  int saved = errno;
  struct sigaction action;
  bool set = sigaction(signal, NULL, &action) == 0 && (!weft_rt_profile.sampler || action.sa_handler != weft_rt_profile.sampler) &&
             (action.sa_flags || (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN));
  errno = saved;
  return set;
}

#define READS_ANY_STACK __attribute__((no_sanitize("memory", "thread")))

// Reports whether memory looks like the registers that the kernel saves for a handler.
READS_ANY_STACK static bool is_saved_context(const mcontext_t *context) {
#if defined(__x86_64__) || defined(__i386__)
  enum { LONGEST_GAP = 1024 };
  uint16_t code_segment;
  __asm__("mov %%cs, %0" : "=r"(code_segment));
#ifdef __x86_64__
  uint16_t saved_segment = (uint16_t)context->gregs[REG_CSGSFS];
#else
  uint16_t saved_segment = (uint16_t)context->gregs[REG_CS];
#endif
  return saved_segment == code_segment && (uintptr_t)context->fpregs - (uintptr_t)context < LONGEST_GAP;
#elif defined(__aarch64__)
  enum { RECORD_MAGIC = 0x46508001, RECORD_SIZE = 528 }; // of the vector registers
  const uint32_t *record = (const uint32_t *)context->__reserved;
  return record[0] == RECORD_MAGIC && record[1] == RECORD_SIZE;
#else
  (void)context;
  return true;
#endif
}

// The frame of a handler that has returned may survive in memory that nothing has written since. That
// gives a wrong yes, which costs only time.
READS_ANY_STACK bool weft_rt_may_be_in_handler(struct weft_stack stack) {
  enum { BYTES_READ = 320 }; // of a context
  int signal = 1;
  while (signal < _NSIG && !weft_rt_action_was_set(signal)) signal++;
  if (signal == _NSIG) return false;
  if (stack.kind == WEFT_FOREIGN_STACK) return true;
  for (uintptr_t at = WEFT_HERE; at + BYTES_READ < stack.high; at += sizeof at)
    if (is_saved_context((const mcontext_t *)at)) return true;
  return false;
}
