#include "config.h"
#include "abi.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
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

// Reads the start of dir/name as a string, which is empty if there is no such file.
static char *read_text(const char *dir, const char *name, char *text, size_t size) {
  char path[PATH_MAX];
  bool fits = (size_t)snprintf(path, sizeof path, "%s/%s", dir, name) < sizeof path;
  int fd = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
  if (fd >= 0) close(fd);
  text[length > 0 ? length : 0] = '\0';
  return text;
}

// The quota of one cgroup, of version 2 or else 1. They spell "no limit" as "max" and -1.
static unsigned group_quota(const char *dir) {
  char text[64], *rest;
  long long quota = strtoll(read_text(dir, "cpu.max", text, sizeof text), &rest, 10);
  long long period = strtoll(rest, NULL, 10);
  if (quota <= 0) {
    quota = strtoll(read_text(dir, "cpu.cfs_quota_us", text, sizeof text), NULL, 10);
    period = strtoll(read_text(dir, "cpu.cfs_period_us", text, sizeof text), NULL, 10);
  }
  return quota > 0 && period > 0 ? (unsigned)((quota - 1) / period + 1) : UINT_MAX;
}

// The tightest quota of a cgroup and its ancestors. In a container only some of them are visible.
static unsigned inherited_quota(const char *root, const char *mount, char *group) {
  unsigned cpus = UINT_MAX;
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    *end = '\0';
    char dir[PATH_MAX];
    if ((size_t)snprintf(dir, sizeof dir, "%s%s%s", root, mount, group) < sizeof dir)
      cpus = min(cpus, group_quota(dir));
  }
  return cpus;
}

static bool lists_cpu(char *controllers) {
  for (char *name; (name = strsep(&controllers, ","));)
    if (strcmp(name, "cpu") == 0) return true;
  return false;
}

unsigned weft_rt_quota_cpus(const char *root) {
  int saved = errno;
  unsigned cpus = UINT_MAX;
  char text[4096], *lines = read_text(root, "proc/self/cgroup", text, sizeof text);
  for (char *line; (line = strsep(&lines, "\n"));) { // id:controllers:group
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line) continue;
    if (!*controllers)
      cpus = min(cpus, inherited_quota(root, "/sys/fs/cgroup", line));
    else if (lists_cpu(controllers))
      cpus = min(cpus, inherited_quota(root, "/sys/fs/cgroup/cpu", line));
  }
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
    dprintf(2, "weft: warning: ignoring %s=%s, which is not a number of threads\n", variable, value);
    return 0;
  }
  return count < WEFT_MAX_WORKERS ? (unsigned)count : WEFT_MAX_WORKERS;
}

// How many ranks of an MPI job run on this machine, as its launcher tells each of them.
static unsigned local_ranks(void) {
  static const char *const variables[] = {
      "OMPI_COMM_WORLD_LOCAL_SIZE", // Open MPI
      "MPI_LOCALNRANKS",            // MPICH and Intel MPI
      "MV2_COMM_WORLD_LOCAL_SIZE",  // MVAPICH
      "SLURM_STEP_TASKS_PER_NODE",  // srun: a list such as 4(x2),3, which starts with the fullest
  };
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    long ranks = value ? strtol(value, NULL, 10) : 0;
    if (ranks > 0 && ranks <= INT_MAX) return (unsigned)ranks;
  }
  return 1;
}

// A rank's own mask may be its share already, or a socket's, or the whole machine's. So what is
// divided is the mask of the launcher, its parent.
static unsigned share_of_cpus(void) {
  unsigned cpus = weft_rt_quota_cpus(""), ranks = local_ranks();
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

unsigned weft_rt_settle_workers(unsigned (*cpus)(void)) {
  static atomic_uint workers;
  if (!workers) atomic_compare_exchange_strong(&workers, &(unsigned){0}, choose_workers(cpus));
  return workers;
}

uint64_t weft_rt_workers(void) { return weft_rt_settle_workers(weft_rt_affinity_cpus); }
