#include "profile.h"
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

struct weft_profile weft_rt_profile;
_Atomic int64_t weft_rt_size_bias;

static struct weft_profile *const p = &weft_rt_profile;

enum {
  MOST_TALLIES = 1 << 14,
  TIMED_ONE_IN = 64,         // of the brief runs, after so many
  MOST_BRIEF_RUNS = 1 << 16, // take a millisecond to count
  SHORT_CYCLES = 100000,     // beside which two readings of the clock would show
  SHORT_RUNS = 1 << 12,      // of a site, that are all timed
};

#define ADD(x, amount) atomic_fetch_add_explicit(&(x), amount, memory_order_relaxed)

int64_t weft_rt_bias(void) { return weft_rt_size_bias; }

struct weft_tally *weft_rt_profile_tally(_Atomic uint32_t *slot, uint32_t unit, uint64_t key) {
  if (!*slot && p->tally_count < MOST_TALLIES) {
    uint32_t number = ADD(p->tally_count, 1) + 1;
    if (number > MOST_TALLIES) return NULL;
    p->tallies[number - 1].unit = unit, p->tallies[number - 1].key = key;
    atomic_compare_exchange_strong(slot, &(uint32_t){0}, number);
  }
  return *slot ? &p->tallies[*slot - 1] : NULL;
}

// Past the limit, only the first runs of each site are counted, and small nests stay out of the runtime again.
unsigned weft_rt_profile_brief(struct weft_tally *tally, enum weft_ran outcome) {
  if (p->brief_runs >= MOST_BRIEF_RUNS && tally->runs[outcome] >= TIMED_ONE_IN) return 0;
  if (ADD(p->brief_runs, 1) + 1 == MOST_BRIEF_RUNS) weft_rt_size_bias = 0;
  uint64_t before = ADD(tally->runs[outcome], 1);
  return outcome != WEFT_RAN_SMALL ? 0 : before < TIMED_ONE_IN ? 1 : before % TIMED_ONE_IN == 0 ? TIMED_ONE_IN : 0;
}

// The count may lose an update, which is cheaper than a lock and moves only the sample. The period is a prime.
unsigned weft_rt_profile_weight(struct weft_tally *tally, int64_t cycles) {
  enum { PERIOD = 61 };
  if (cycles <= 1 || cycles >= SHORT_CYCLES) return 1; // 1 stands for no estimate
  uint64_t before = atomic_load_explicit(&tally->short_runs, memory_order_relaxed);
  atomic_store_explicit(&tally->short_runs, before + 1, memory_order_relaxed);
  return before < SHORT_RUNS ? 1 : before % PERIOD == 0 ? PERIOD : 0;
}

void weft_rt_profile_time(struct weft_tally *tally, unsigned outcome, uint64_t ns) {
  if (outcome != WEFT_RAN_SMALL) ADD(tally->runs[outcome], tally->weight);
  ADD(tally->ns[outcome], ns * tally->weight);
}

// The times of the starts and of the ends may be added in any order.
void weft_rt_profile_region(int change) {
  uint64_t now = weft_rt_now_ns();
  int before = ADD(p->regions, change);
  if (change > 0) p->forked = now;
  if (before == 0 && change > 0) ADD(p->parallel_ns, -now);
  if (before == 1 && change < 0) ADD(p->parallel_ns, now);
}

static void begin_run(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  p->began = weft_rt_now_ns(), p->began_at = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  p->process = getpid();
  p->regions = 0, p->parallel_ns = p->brief_runs = 0;
  weft_rt_size_bias = WEFT_SIZE_BIAS;
}

static void name_after(const char *kind, long number) { snprintf(p->own_path, sizeof p->own_path, "%s.%s%ld", p->path, kind, number); }

static void restart_in_child(void) {
  int saved = errno;
  for (uint32_t i = 0; i < p->tally_count && i < MOST_TALLIES; i++)
    for (int outcome = 0; outcome < WEFT_OUTCOMES; outcome++) p->tallies[i].runs[outcome] = p->tallies[i].ns[outcome] = 0;
  begin_run();
  *p->own_path = '\0'; // snprintf must wait, as fork may have been called in a handler
  if (p->restart_sampling) p->restart_sampling();
  errno = saved;
}

static long rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (value) return strtol(value, NULL, 10);
  }
  return 0;
}

// Empties the process's file and keeps a lock on it, unless another process has that: one that has started this one, say.
static void claim_file(void) {
  enum { HIGH_DESCRIPTOR = 512 }; // the program's own files keep their numbers
  int fd = open(p->own_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) return;
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    *p->own_path = '\0';
  else if (ftruncate(fd, 0) == 0)
    fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  close(fd);
}

// The priority puts this and finish outside the program's own constructors and destructors.
__attribute__((constructor(101))) void weft_rt_profile_start(void) {
  const char *name = secure_getenv("WEFT_PROFILE");
  if (!name || !*name || atomic_exchange(&p->started, true)) return;
  int saved = errno;
  char folder[PATH_MAX] = ""; // the program may go to another
  bool located = *name == '/' || getcwd(folder, sizeof folder);
  int length = snprintf(p->path, sizeof p->path, "%s%s%s", folder, *folder ? "/" : "", name);
  if (located && length < PATH_MAX && (p->tallies = weft_rt_map(MOST_TALLIES * sizeof *p->tallies))) {
    if ((p->rank = rank()) > 0)
      name_after("rank", p->rank);
    else
      memcpy(p->own_path, p->path, sizeof p->path);
    claim_file();
    pthread_atfork(NULL, NULL, restart_in_child);
    begin_run();
    p->on = true;
  } else {
    weft_rt_warn_of_setting("WEFT_PROFILE", name, "a file that can be written");
  }
  errno = saved;
}

static void print_tallies(FILE *out) {
  const char *comma = "";
  for (uint32_t i = 0; i < p->tally_count && i < MOST_TALLIES; i++)
    for (int outcome = 0; outcome < WEFT_OUTCOMES; outcome++) {
      const struct weft_tally *t = &p->tallies[i];
      if (!t->runs[outcome]) continue;
      fprintf(out, "%s\n{\"unit\":%" PRIu32 ",\"key\":%" PRIu64 ",\"outcome\":%d,\"runs\":%" PRIu64 ",\"ns\":%" PRIu64 "}", comma, t->unit,
              t->key, outcome, atomic_load(&t->runs[outcome]), atomic_load(&t->ns[outcome]));
      comma = ",";
    }
}

__attribute__((destructor(101))) static void finish(void) {
  if (p->process != getpid() || !atomic_exchange(&p->on, false)) return;
  uint64_t now = weft_rt_now_ns();
  if (!*p->own_path) name_after("pid", p->process);
  FILE *out = fopen(p->own_path, "we");
  if (out) {
    fprintf(out,
            "{\"weft_profile\":1,\"began\":%" PRIu64 ",\"ns\":%" PRIu64 ",\"parallel_ns\":%" PRIu64 ",\"workers\":%" PRIu64
            ",\"pid\":%ld,\"rank\":%ld,\"capped\":%s,\n\"tallies\":[",
            p->began_at, now - p->began, p->parallel_ns + (p->regions > 0 ? now : 0), weft_rt_workers(), (long)p->process, p->rank,
            p->brief_runs >= MOST_BRIEF_RUNS ? "true" : "false");
    print_tallies(out);
    fputs("]", out);
    if (p->print_samples) p->print_samples(out);
    fputs("}\n", out);
  }
  if (!out || ferror(out) | fclose(out)) dprintf(2, "weft: warning: cannot write the profile %s: %m\n", p->own_path);
}
