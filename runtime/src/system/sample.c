// The sampler that -fweft-profile links in. A timer on the main thread's CPU time has it note its stack, so the program's
// own code is what it is without the flag, and no system call of a sleeping thread is interrupted. The signal is SIGURG,
// which does no harm if the program resets its handler.
#include "host.h"
#include "profile.h"
#include "system.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

// Compiled code names this, and so brings the file into the link.
const char weft_rt_sampler = 0;

enum { DEPTH = 48, STACKS = 1 << 16, MOST_PROBES = 64, PERIOD_NS = 1000000, HANDLER_STACK = 1 << 17 };

#define FNV_START UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

struct stack {
  uint64_t ns;
  uint32_t depth, parallel;
  uintptr_t frames[DEPTH]; // the innermost first
};

// The stacks stand in the order in which they came, so that a short run touches little memory. The first takes the time that
// has found no room.
static struct table {
  uint32_t count;
  uint16_t slots[STACKS]; // a hash table of their numbers
  struct stack stacks[STACKS];
} *table;

static uint64_t sampled_until;
static int timer;

static uint64_t thread_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// These rewrite their own frames before they jump to a handler, so no walk may go past one.
static bool is_unwinder(uintptr_t function) {
  return function == (uintptr_t)_Unwind_RaiseException || function == (uintptr_t)_Unwind_Resume ||
         function == (uintptr_t)_Unwind_Resume_or_Rethrow || function == (uintptr_t)_Unwind_ForcedUnwind;
}

// The first frame that counts is the one that the signal has interrupted. The others are known by their calls.
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *arg) {
  struct stack *s = arg;
  int interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (address && (interrupted || s->depth > 0)) s->frames[s->depth++] = address - !interrupted;
  return s->depth < DEPTH && !is_unwinder(_Unwind_GetRegionStart(context)) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static struct stack *slot_of(const struct stack *s) {
  uint64_t hash = FNV_START + s->parallel;
  for (uint32_t i = 0; i < s->depth; i++) hash = (hash ^ s->frames[i]) * FNV_PRIME;
  for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
    uint16_t *slot = &table->slots[((hash ^ hash >> 32) + probe) % STACKS];
    if (!*slot && table->count + 1 < STACKS) table->stacks[*slot = (uint16_t)++table->count] = *s;
    struct stack *known = &table->stacks[*slot];
    if (known->parallel == s->parallel && memcmp(known->frames, s->frames, sizeof s->frames) == 0) return known;
  }
  return table->stacks;
}

static void take_sample(int signal) {
  (void)signal;
  int saved = errno;
  struct stack s = {.parallel = weft_rt_profile.regions > 0};
  _Unwind_Backtrace(add_frame, &s);
  uint64_t now = thread_ns();
  slot_of(&s)->ns += now - sampled_until;
  sampled_until = now;
  errno = saved;
}

// The C library's timer_create needs librt before glibc 2.34.
static void start_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
  event._sigev_un._tid = weft_rt_thread_id();
  const struct itimerspec period = {{0, PERIOD_NS}, {0, PERIOD_NS}};
  sampled_until = thread_ns();
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) syscall(SYS_timer_settime, timer, 0, &period, NULL);
}

static void restart(void) {
  madvise(table, sizeof *table, MADV_DONTNEED);
  start_timer();
}

static bool has_frame(uintptr_t start, uintptr_t end) {
  for (const struct stack *s = table->stacks; s <= table->stacks + table->count; s++)
    for (uint32_t i = 0; i < s->depth; i++)
      if (start <= s->frames[i] && s->frames[i] < end) return true;
  return false;
}

static void print_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  fputc('"', out);
}

struct listing {
  FILE *out;
  const char *comma;
};

// The hash tells whether the file still has the code that ran.
static int print_segments(struct dl_phdr_info *object, size_t size, void *arg) {
  (void)size;
  struct listing *list = arg;
  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
    uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
    char path[PATH_MAX];
    if (segment->p_type != PT_LOAD || (~segment->p_flags & (PF_X | PF_R)) || !has_frame(start, end) ||
        !realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", path))
      continue;
    uint64_t hash = FNV_START;
    for (uintptr_t at = start; at < end; at++) hash = (hash ^ *(const unsigned char *)at) * FNV_PRIME;
    fprintf(list->out, "%s\n{\"bias\":%" PRIuPTR ",\"start\":%" PRIuPTR ",\"end\":%" PRIuPTR ",\"hash\":%" PRIu64 ",\"path\":", list->comma,
            (uintptr_t)object->dlpi_addr, start, end, hash);
    print_string(list->out, path);
    fputc('}', list->out);
    list->comma = ",";
  }
  return 0;
}

static void print_samples(FILE *out) {
  syscall(SYS_timer_delete, timer);
  fputs(",\n\"sampled\":true,\"segments\":[", out);
  dl_iterate_phdr(print_segments, &(struct listing){out, ""});
  fputs("],\n\"samples\":[", out);
  const char *comma = "";
  for (const struct stack *s = table->stacks; s <= table->stacks + table->count; s++) {
    if (!s->ns) continue;
    fprintf(out, "%s\n{\"ns\":%" PRIu64 ",\"parallel\":%s,\"frames\":[", comma, s->ns, s->parallel ? "true" : "false");
    for (uint32_t i = 0; i < s->depth; i++) fprintf(out, "%s%" PRIuPTR, i ? "," : "", s->frames[i]);
    fputs("]}", out);
    comma = ",";
  }
  fputc(']', out);
}

__attribute__((constructor(101))) static void start_sampling(void) {
  weft_rt_profile_start();
  if (!weft_is_profiling() || weft_rt_profile.print_samples) return;
  int saved = errno;
  struct sigaction action;
  stack_t own = {.ss_sp = weft_rt_map(HANDLER_STACK), .ss_size = HANDLER_STACK}, current;
  sigaction(SIGURG, NULL, &action);
  if (weft_rt_host_awaits_signals()) {
    dprintf(2, "weft: warning: no samples are taken, as the program collects its signals\n");
  } else if (action.sa_handler == SIG_DFL && own.ss_sp && (table = weft_rt_map(sizeof *table))) {
    _Unwind_Backtrace(add_frame, &(struct stack){0}); // its first call sets up tables, which a handler must not
    weft_rt_profile.restart_sampling = restart, weft_rt_profile.print_samples = print_samples, weft_rt_profile.sampler = take_sample;
    // The program may be on a small stack, and the scheduler must not find the frames of handlers on it.
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE)) sigaltstack(&own, NULL);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
    start_timer();
  }
  errno = saved;
}
