// Work and span, as Cilkview measures them (He, Leiserson and Leiserson, 2010). A thread adds the length of each strand
// to its work and to the path that it is on. A continuation goes back to the path of its spawn, and a sync takes the
// longest. The output and the burden are those of OpenCilk's Cilkscale.
#include "../system/system.h"
#include "scale_abi.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  BURDEN = 6250,         // of a steal
  SHORT_CHUNK = 1000,    // a loop's grain grows until its chunks are this long
  LARGEST_GRAIN = 2048,
  FEWEST_CHUNKS = 512,   // unless the loop has fewer iterations
  LONG_STRAND = 200000,  // nanoseconds; the thread may have lost its CPU in such a one
};

_Thread_local int64_t weft_rt_scale_instructions;

static _Thread_local struct {
  int64_t work;
  struct weft_path path;
  int64_t clock; // at the start of the strand; 0 until the thread has been here
  struct weft_usage usage;
  int64_t usage_clock;
} thread;

static uint64_t mode;
static int64_t clock_cost, start_time;
static pid_t process;
static FILE *out;

// Returns how long the thread has been kept from its CPU since the last call. If it has slept, that is not known.
static int64_t time_lost(int64_t now) {
  struct weft_usage usage = weft_rt_thread_usage(), before = thread.usage;
  int64_t lost = now - thread.usage_clock - (int64_t)(usage.cpu_ns - before.cpu_ns);
  thread.usage = usage;
  thread.usage_clock = now;
  return usage.waits == before.waits && lost > 0 ? lost : 0;
}

static int64_t strand_time(void) {
  int64_t now = (int64_t)weft_rt_now_ns(), length = now - thread.clock - clock_cost;
  if (length > LONG_STRAND) {
    int64_t lost = time_lost(now);
    length = thread.clock ? length - lost : 0;
    now = (int64_t)weft_rt_now_ns();
  }
  thread.clock = now;
  return length > 0 ? length : 1;
}

static void end_strand(void) {
  int64_t length = mode == WEFT_SCALE_INSTRUCTIONS ? weft_rt_scale_instructions : strand_time();
  weft_rt_scale_instructions = 0;
  thread.work += length;
  thread.path.span += length;
  thread.path.burdened += length;
}

static void lengthen(struct weft_path *path, struct weft_path other) {
  if (other.span > path->span) path->span = other.span;
  if (other.burdened > path->burdened) path->burdened = other.burdened;
}

void weft_rt_scale_spawn(struct weft_scale_region *region) {
  end_strand();
  region->spawn = thread.path;
}

void weft_rt_scale_end(struct weft_scale_region *region) {
  end_strand();
  lengthen(&region->longest, (struct weft_path){thread.path.span, thread.path.burdened + BURDEN});
  thread.path = (struct weft_path){region->spawn.span, region->spawn.burdened + BURDEN};
}

void weft_rt_scale_sync(struct weft_scale_region *region) {
  end_strand();
  lengthen(&thread.path, region->longest);
  // A loop is split in halves, so each chunk is a logarithmic number of spawns away.
  for (int64_t left = region->chunks; left > 1; left -= left / 2) thread.path.burdened += BURDEN;
  *region = (struct weft_scale_region){0};
}

// No scheduler makes a task of each tiny iteration, and reading the clock for each would be most of the work.
static int64_t next_grain(int64_t grain, int64_t last_length, uint64_t count) {
  if (last_length > 4 * SHORT_CHUNK) return grain > 1 ? grain / 2 : 1;
  bool grows = last_length < SHORT_CHUNK && grain < LARGEST_GRAIN && 2 * (uint64_t)grain <= count / FEWEST_CHUNKS;
  return grows ? 2 * grain : grain;
}

uint64_t weft_rt_scale_chunk(struct weft_scale_region *region, uint64_t first, uint64_t count, uint64_t grain) {
  end_strand();
  if (first == 0) {
    *region = (struct weft_scale_region){.spawn = thread.path, .grain = 1};
  } else {
    region->grain = next_grain(region->grain, thread.path.span - region->spawn.span, count);
    lengthen(&region->longest, thread.path);
    thread.path = region->spawn;
  }
  region->chunks++;
  if (!grain) grain = (uint64_t)region->grain;
  return count - first < grain ? count : first + grain;
}

void weft_rt_scale_now(int64_t measure[3]) {
  if (mode == WEFT_SCALE_BENCHMARK) {
    measure[0] = (int64_t)weft_rt_now_ns() - start_time;
    measure[1] = measure[2] = 0;
    return;
  }
  end_strand();
  measure[0] = thread.work;
  measure[1] = thread.path.span;
  measure[2] = thread.path.burdened;
}

static double ratio(double work, double span) { return span ? work / span : 1; }

void weft_rt_scale_format(const int64_t measure[3], const char *separator, char text[WEFT_SCALE_TEXT]) {
  double unit = mode == WEFT_SCALE_INSTRUCTIONS ? 1e6 : 1e9;
  double work = (double)measure[0] / unit, span = (double)measure[1] / unit, burdened = (double)measure[2] / unit;
  // The program's locale may write a comma for the point.
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), own = uselocale(plain);
  if (mode == WEFT_SCALE_BENCHMARK)
    snprintf(text, WEFT_SCALE_TEXT, "%g", work);
  else
    snprintf(text, WEFT_SCALE_TEXT, "%g%s%g%s%g%s%g%s%g", work, separator, span, separator, ratio(work, span), separator,
             burdened, separator, ratio(work, burdened));
  uselocale(own);
  if (plain) freelocale(plain);
}

static void print_header(void) {
  const char *unit = mode == WEFT_SCALE_INSTRUCTIONS ? "Minstructions" : "seconds";
  if (mode == WEFT_SCALE_BENCHMARK)
    fprintf(out, "tag,time (%s)\n", unit);
  else
    fprintf(out, "tag,work (%s),span (%s),parallelism,burdened_span (%s),burdened_parallelism\n", unit, unit, unit);
}

void weft_rt_scale_dump(const int64_t measure[3], const char *tag) {
  static bool has_header;
  char text[WEFT_SCALE_TEXT];
  if (!out) return;
  end_strand();
  weft_rt_scale_format(measure, ",", text);
  flockfile(out);
  if (!has_header) print_header();
  has_header = true;
  fprintf(out, "%s,%s\n", tag ? tag : "", text);
  funlockfile(out);
  if (out != stdout) fflush(out);
  strand_time(); // printing is not the program's work
}

static void finish(void) {
  int64_t total[3];
  if (getpid() != process) return;
  weft_rt_scale_now(total);
  weft_rt_scale_dump(total, "");
}

static int64_t least_clock_cost(void) {
  uint64_t least = UINT64_MAX, last = weft_rt_now_ns();
  for (int i = 0; i < 256; i++) {
    uint64_t now = weft_rt_now_ns();
    if (now - last < least) least = now - last;
    last = now;
  }
  return (int64_t)least;
}

void weft_rt_scale_start(uint64_t wanted) {
  if (mode) return;
  mode = wanted;
  process = getpid();
  const char *path = getenv("CILKSCALE_OUT");
  if (path && *path && !(out = fopen(path, "we")))
    fprintf(stderr, "weft: warning: cannot write CILKSCALE_OUT=%s (%s); using standard output\n", path, strerror(errno));
  if (!out) out = stdout;
  atexit(finish);
  clock_cost = least_clock_cost();
  start_time = (int64_t)weft_rt_now_ns();
  strand_time();
}
