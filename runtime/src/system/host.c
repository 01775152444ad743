#include "host.h"
#include "system.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define OPTIONAL __attribute__((weak, visibility("default")))

// The markers of abi.h.
OPTIONAL extern const char weft_rt_uses_signals, weft_rt_sets_memory_limit, weft_rt_sets_stack_limit, weft_rt_reads_flags;
OPTIONAL extern const char weft_rt_awaits_signals, weft_rt_handles_faults, weft_rt_forks, weft_rt_handler_calls_out;

bool weft_rt_host_uses_signals(void) { return &weft_rt_uses_signals; }
bool weft_rt_host_awaits_signals(void) { return &weft_rt_awaits_signals; }
bool weft_rt_host_reads_flags(void) { return &weft_rt_reads_flags; }
bool weft_rt_host_sets_stack_limit(void) { return &weft_rt_sets_stack_limit; }

// Handlers

static bool is_handled(int signal) {
  struct sigaction action;
  sigaction(signal, NULL, &action);
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool weft_rt_faults_are_handled(void) { return is_handled(SIGSEGV) || is_handled(SIGBUS); }

bool weft_rt_handler_forbids_workers(void) {
  if (&weft_rt_uses_signals && &weft_rt_forks && &weft_rt_handler_calls_out) return true;
  return &weft_rt_handles_faults && (weft_rt_faults_are_handled() || is_handled(SIGFPE));
}

// The allocator

#ifdef __GLIBC__

OPTIONAL void __libc_malloc(void), __libc_calloc(void), __libc_realloc(void), __libc_free(void);

// One name each of jemalloc, tcmalloc, mimalloc, oneTBB and the sanitizers.
OPTIONAL void mallctl(void), tc_malloc(void), mi_malloc(void), scalable_malloc(void), __sanitizer_get_allocated_size(void);

#pragma weak dladdr1
#pragma weak dlsym

static bool standard_allocator;

// If code that is not position-independent takes a function's address, that is the address of a stub.
static bool resolves_to(void *volatile address, const char *name, void (*original)(void)) {
  if (address == (void *)original) return true;
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  bool is_stub = dladdr1 && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol && symbol->st_shndx == SHN_UNDEF;
  return is_stub && dlsym && dlsym(RTLD_NEXT, name) == (void *)original;
}

#define IS_LIBC(name) resolves_to((void *)name, #name, __libc_##name)

__attribute__((constructor(101))) static void find_allocator(void) {
  int saved = errno;
  standard_allocator = mallctl || tc_malloc || mi_malloc || scalable_malloc || __sanitizer_get_allocated_size ||
                       (IS_LIBC(malloc) && IS_LIBC(calloc) && IS_LIBC(realloc) && IS_LIBC(free));
  errno = saved;
}

bool weft_rt_allocator_is_standard(void) { return standard_allocator; }

#else

// musl starts threads without malloc, and has no second name by which to tell its own.
bool weft_rt_allocator_is_standard(void) { return true; }

#endif

// Limits

enum { LARGEST_PAGE = 64 << 10 };

static _Atomic size_t memory_limit, main_stack_size, largest_stack_size;
static atomic_bool had_limit;

static size_t min(size_t a, size_t b) { return a < b ? a : b; }

// Returns SIZE_MAX if there is none.
static size_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur < SIZE_MAX ? (size_t)limit.rlim_cur : SIZE_MAX;
}

static size_t machine_memory(void) {
  struct sysinfo info = {0};
  syscall(SYS_sysinfo, &info); // a program may use the name for something else
  uint64_t bytes = ((uint64_t)info.totalram + info.totalswap) * info.mem_unit;
  return bytes && bytes < SIZE_MAX / 4 ? (size_t)bytes : SIZE_MAX / 4;
}

static size_t whole_pages(size_t size) { return (size + LARGEST_PAGE - 1) & -(size_t)LARGEST_PAGE; }

void weft_rt_read_limits(void) {
  int saved = errno;
  if (!largest_stack_size) largest_stack_size = whole_pages(machine_memory());
  main_stack_size = whole_pages(min(limit_of(RLIMIT_STACK), largest_stack_size));
  memory_limit = min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));
  if (memory_limit != SIZE_MAX) had_limit = true;
  errno = saved;
}

bool weft_rt_memory_is_limited(void) { return &weft_rt_sets_memory_limit || had_limit; }
size_t weft_rt_main_stack_size(void) { return main_stack_size; }
size_t weft_rt_largest_stack_size(void) { return largest_stack_size; }

// Returns a field of /proc/self/stat, by its number in proc(5), or 0. The second may have spaces.
static uint64_t stat_field(const char *stat, int number) {
  const char *at = strrchr(stat, ')');
  for (int field = 2; at && field < number; field++) at = strchr(at + 1, ' ');
  return at ? strtoull(at, NULL, 10) : 0;
}

// Another thread could want all that is left while the loop runs. The caller needs only stack.
size_t weft_rt_spare_memory(void) {
  enum { THREADS_FIELD = 20, SIZE_FIELD = 23, SHARE = 8 };
  size_t limit = memory_limit;
  if (limit == SIZE_MAX) return SIZE_MAX;
  char stat[512];
  weft_rt_read_text("/proc/self/stat", stat, sizeof stat);
  uint64_t used = stat_field(stat, SIZE_FIELD);
  return stat_field(stat, THREADS_FIELD) == 1 && used < limit ? (size_t)(limit - used) / SHARE : 0;
}
