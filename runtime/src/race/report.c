#include "report.h"
#include "objects.h"
#include "trie.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { RACE_STATUS = 66 }; // as for ThreadSanitizer

static struct weft_trie point_pairs, site_pairs; // the flags say that a pair has been reported
static _Atomic unsigned long races;
static atomic_bool unchecked;

static uint32_t pair(struct weft_trie *trie, uint64_t x, uint64_t y) {
  return weft_rt_race_child(trie, weft_rt_race_child(trie, 0, x < y ? x : y), x < y ? y : x);
}

static void print_site(const char *lead, const struct weft_race_site *site) {
  dprintf(2, "%s %s:%" PRIu32, lead, site->file, site->line);
  if (site->column) dprintf(2, ":%" PRIu32, site->column);
  if (site->function) dprintf(2, " in %s", site->function);
}

// clang makes several functions of one OpenMP construct.
static bool same_place(const struct weft_race_site *x, const struct weft_race_site *y) {
  return x->file == y->file && x->line == y->line && x->column == y->column && x->function == y->function;
}

static void print_stack(weft_context point) {
  const struct weft_race_site *last = NULL;
  for (struct weft_frame frame = weft_rt_race_frame(point); frame.site; frame = weft_rt_race_frame(frame.caller)) {
    for (const struct weft_race_site *site = frame.site; site; last = site, site = site->inlined_at)
      if (!last || !same_place(site, last)) print_site(last ? "\n      called from" : " at", site);
    if (frame.recursive) dprintf(2, " (recursively)");
  }
  dprintf(2, "\n");
}

static void print_access(const char *which, weft_context point, uint32_t kind) {
  const struct weft_race_site *site = weft_rt_race_frame(point).site;
  dprintf(2, "  %s%s%s", which, kind & WEFT_RACE_ATOMIC ? "atomic " : "", kind & WEFT_RACE_WRITE ? "write" : "read");
  if (site && site->name) dprintf(2, " by %s", site->name);
  print_stack(point);
}

static void print_variable(struct weft_object object, uint64_t offset) {
  const char *name = object.declared->name;
  if (offset) dprintf(2, "byte %" PRIu64 " of ", offset);
  if (name)
    dprintf(2, "the %s variable '%s'", object.kind == WEFT_GLOBAL ? "global" : "local", name);
  else
    dprintf(2, "%" PRIu64 " unnamed bytes on the stack", object.size);
  if (object.declared->line) print_site("\n  declared at", object.declared);
  dprintf(2, "\n");
}

static void print_object(uintptr_t address) {
  struct weft_object object = weft_rt_race_object_at(address);
  if (object.kind == WEFT_UNKNOWN_OBJECT) {
    dprintf(2, "the memory at %p\n", (void *)address);
  } else if (object.kind == WEFT_BLOCK) {
    dprintf(2, "byte %" PRIuPTR " of a heap block of %" PRIu64 " bytes\n  allocated", address - object.start, object.size);
    if (object.allocated <= WEFT_RACE_UNCHECKED) dprintf(2, " in code that is not checked");
    print_stack(object.allocated);
  } else {
    print_variable(object, address - object.start);
  }
}

void weft_rt_race_report(uintptr_t address, weft_stamp earlier, uint32_t earlier_kind, weft_context point, uint32_t kind) {
  weft_context other = weft_point_of(earlier);
  uint32_t points = pair(&point_pairs, other, point);
  // No other thread can reach a worker's own variables.
  if (point_pairs.at[points].flags || weft_rt_race_is_thread_local(address)) return;
  point_pairs.at[points].flags = true;
  uint32_t sites = pair(&site_pairs, (uintptr_t)weft_rt_race_frame(other).site, (uintptr_t)weft_rt_race_frame(point).site);
  if (site_pairs.at[sites].flags) return;
  site_pairs.at[sites].flags = true;

  int saved = errno;
  races++;
  dprintf(2, "weft: race on ");
  print_object(address);
  print_access("", other, earlier_kind);
  print_access("parallel ", point, kind);
  dprintf(2, "  the first is in a task spawned");
  print_stack(weft_rt_race_interval(earlier)->spawn);
  dprintf(2, "\n");
  errno = saved;
}

void weft_rt_race_note_unchecked(void) { unchecked = true; }

int weft_rt_race_exiting(int status) {
  unsigned long found = races;
  if (unchecked) dprintf(2, "weft: warning: several threads ran tasks at once, and only one at a time was checked for races\n");
  if (!found) return status;
  dprintf(2, "weft: found %lu race%s\n", found, found == 1 ? "" : "s");
  return RACE_STATUS;
}

// The child of a fork answers only for its own races.
static void start_afresh(void) { races = 0, unchecked = false; }

__attribute__((constructor(101))) static void start(void) { pthread_atfork(NULL, NULL, start_afresh); }

// This runs after the program's own handlers and destructors.
__attribute__((destructor(101))) static void finish(void) {
  if (races) fflush(NULL);
  if (weft_rt_race_exiting(0)) _exit(RACE_STATUS);
}
