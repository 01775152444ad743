#include "config.h"
#include "../abi.h"
#include "ranks.h"
#include "system.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }

static unsigned affinity_of(pid_t process) {
  int saved = errno;
  long cpus = 0;
#ifdef __linux__
  cpu_set_t mask[8]; // 8,192 CPUs, the most that Linux supports
  if (sched_getaffinity(process, sizeof mask, mask) == 0) cpus = CPU_COUNT_S(sizeof mask, mask);
#endif
  if (cpus < 1) cpus = sysconf(_SC_NPROCESSORS_ONLN);
  errno = saved;
  return cpus < 1 ? 1 : (unsigned)cpus;
}

unsigned weft_rt_affinity_cpus(void) { return affinity_of(0); }

// Too large for the stack of a small thread or a signal handler.
struct buffers {
  char groups[4096], path[PATH_MAX];
};

// Reads the start of the file whose path is made of the parts, which end with a null.
static char *read_text(struct buffers *buffers, const char *const *parts, char *text, size_t size) {
  *text = '\0';
  for (char *end = buffers->path; *parts; end = stpcpy(end, *parts++))
    if (strlen(*parts) >= (size_t)(buffers->path + PATH_MAX - end)) return text;
  return weft_rt_read_text(buffers->path, text, size);
}

// The quota of one cgroup, of version 2 or else 1. They spell "no limit" as "max" and -1.
static unsigned group_quota(struct buffers *buffers, const char *root, const char *mount, const char *group) {
  char text[64], *rest;
#define READ(name) read_text(buffers, (const char *[]){root, mount, group, name, NULL}, text, sizeof text)
  long long quota = strtoll(READ("/cpu.max"), &rest, 10);
  long long period = strtoll(rest, NULL, 10);
  if (quota <= 0) {
    quota = strtoll(READ("/cpu.cfs_quota_us"), NULL, 10);
    period = strtoll(READ("/cpu.cfs_period_us"), NULL, 10);
  }
#undef READ
  return quota > 0 && period > 0 ? (unsigned)((quota - 1) / period + 1) : UINT_MAX;
}

// The tightest quota of a cgroup and its ancestors. In a container only some of them are visible.
static unsigned inherited_quota(struct buffers *buffers, const char *root, const char *mount, char *group) {
  unsigned cpus = UINT_MAX;
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    *end = '\0';
    cpus = min(cpus, group_quota(buffers, root, mount, group));
  }
  return cpus;
}

static bool lists_cpu(char *controllers) {
  for (char *name; (name = strsep(&controllers, ","));)
    if (strcmp(name, "cpu") == 0) return true;
  return false;
}

unsigned weft_rt_quota_cpus(const char *root) {
  struct buffers *buffers = weft_rt_map(sizeof *buffers);
  if (!buffers) return UINT_MAX;
  int saved = errno;
  unsigned cpus = UINT_MAX;
  char *lines = read_text(buffers, (const char *[]){root, "/proc/self/cgroup", NULL}, buffers->groups, sizeof buffers->groups);
  for (char *line; (line = strsep(&lines, "\n"));) { // id:controllers:group
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line) continue;
    if (!*controllers)
      cpus = min(cpus, inherited_quota(buffers, root, "/sys/fs/cgroup", line));
    else if (lists_cpu(controllers))
      cpus = min(cpus, inherited_quota(buffers, root, "/sys/fs/cgroup/cpu", line));
  }
  weft_rt_unmap(buffers, sizeof *buffers);
  errno = saved;
  return cpus;
}

// The count that a variable asks for, or 0. OMP_NUM_THREADS may be a list, outermost level first.
static unsigned requested_by(const char *variable) {
  const char *value = getenv(variable);
  if (!value || !*value) return 0;
  char *rest;
  long count = strtol(value, &rest, 10);
  char next = rest[strspn(rest, " \t")];
  if (rest == value || count < 0 || (next && next != ',')) {
    weft_rt_warn_of_setting(variable, value, "a number of threads");
    return 0;
  }
  return count < WEFT_MAX_WORKERS ? (unsigned)count : WEFT_MAX_WORKERS;
}

// A rank's own mask may be its share already, or a socket's, or the whole machine's. So what is
// divided is the mask of the launcher, its parent.
static unsigned share_of_cpus(void) {
  unsigned cpus = weft_rt_quota_cpus(""), ranks = weft_rt_local_ranks();
  if (ranks > 1) cpus = min(cpus, affinity_of(getppid())) / ranks;
  return cpus ? cpus : 1;
}

__attribute__((noinline)) static unsigned choose_workers(unsigned (*cpus)(void)) {
  int saved = errno;
  unsigned count = requested_by("WEFT_NUM_THREADS");
  if (!count) count = requested_by("CILK_NWORKERS");
  if (!count) count = requested_by("OMP_NUM_THREADS");
  if (!count) count = min(min(cpus(), share_of_cpus()), WEFT_MAX_WORKERS);
  errno = saved;
  return count;
}

static atomic_uint workers;

void weft_rt_replace_workers(unsigned count) { workers = count; }

unsigned weft_rt_settle_workers(unsigned (*cpus)(void)) {
  if (!workers) atomic_compare_exchange_strong(&workers, &(unsigned){0}, choose_workers(cpus));
  return workers;
}

uint64_t weft_rt_workers(void) { return weft_rt_settle_workers(weft_rt_affinity_cpus); }
