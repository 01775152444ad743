#include "launch.h"
#include "compile.h"
#include "driver.h"
#include "eval.h"
#include "session.h"
#include "managed_heap.h"
#include "../system/stats.h"
#include "../system/system.h"

#include <errno.h>
#include <pthread.h>

// A card that drives a display ends a launch after a few seconds. There a grid runs in slices, which start
// small and grow while they stay brief.
enum { FIRST_SLICE = 8, SLICE_GROWTH = 16, SLICE_NANOSECONDS = 100 * 1000 * 1000 }; // blocks for each processor at first

struct area {
  struct weft_access access;
  enum weft_share managed;
  struct weft_mirror *mirror; // null if it is empty or used in place
  int64_t offset;
};

struct launch {
  struct weft_session *session;
  const struct weft_kernel *kernel;
  struct area *areas, *areas_end;
  bool uses_managed;
};

#define EACH_AREA(a, launch) for (struct area *a = (launch)->areas; a < (launch)->areas_end; a++)

static bool is_copied(const struct area *a) { return a->managed != WEFT_ALL && weft_any(weft_reach(a->access)); }

static bool conflict(struct weft_access a, struct weft_access b) {
  return weft_overlap(a.written, weft_reach(b)) || weft_overlap(b.written, weft_reach(a));
}

// Whether the kernel sees one value at each address, although some areas are copies.
static bool is_coherent(const struct launch *l) {
  EACH_AREA(copied, l) {
    if (copied->managed != WEFT_SOME) continue;
    if (l->kernel->flags & WEFT_MANAGED) return false;
    EACH_AREA(other, l)
      if (other->managed == WEFT_ALL && conflict(copied->access, other->access)) return false;
  }
  return true;
}

static bool find_areas(struct launch *l, const struct weft_evaluation *e) {
  EACH_AREA(a, l) {
    *a = (struct area){.access = weft_rt_access(e, (uint32_t)(a - l->areas))};
    if (!weft_plausible(weft_reach(a->access), (int64_t)weft_rt_card.memory)) return false;
    a->managed = weft_managed_share(weft_reach(a->access));
    l->uses_managed |= a->managed == WEFT_ALL;
  }
  return is_coherent(l);
}

static void hand_to_host(struct weft_session *session, struct weft_extent e) {
  weft_rt_bring_back(session, e);
  weft_rt_forget(session, e);
}

// A kernel uses managed memory as the host would, so mirrors of it must give way.
static void unmirror_managed(const struct launch *l) {
  if (l->kernel->flags & WEFT_MANAGED) {
    WEFT_EACH_MIRROR(m, l->session, WEFT_EVERYWHERE)
      WEFT_EACH_INSIDE(part, &m->valid, m->extent)
        if (weft_managed_share(part) != WEFT_NONE) hand_to_host(l->session, part);
  }
  EACH_AREA(a, l) {
    if (a->managed != WEFT_ALL) continue;
    weft_rt_bring_back(l->session, a->access.read);
    hand_to_host(l->session, a->access.written);
  }
}

static bool mirror_areas(const struct launch *l) {
  struct weft_extent extents[l->areas_end - l->areas + 1];
  size_t count = 0;
  EACH_AREA(a, l)
    if (is_copied(a)) extents[count++] = weft_reach(a->access);
  if (!weft_rt_provide_mirrors(l->session, extents, count, l->kernel->place)) return false;
  EACH_AREA(a, l) {
    if (!is_copied(a)) continue;
    a->mirror = weft_rt_mirrors_in(l->session, weft_reach(a->access)).first;
    a->mirror->place = l->kernel->place;
    a->offset = weft_mirror_offset(a->mirror);
  }
  return true;
}

static bool upload_areas(const struct launch *l) {
  EACH_AREA(a, l) {
    if (!a->mirror) continue;
    if (!weft_rt_mirror_fill(a->mirror, a->access.read)) return false;
    if (!a->access.dense && !weft_rt_mirror_fill(a->mirror, a->access.written)) return false;
  }
  return true;
}

static bool twin_areas(const struct launch *l) {
  EACH_AREA(a, l)
    if (a->mirror && !a->access.dense && !weft_rt_mirror_twin(a->mirror, a->access.written)) return false;
  return true;
}

// If there is no room for the twins, all that the session holds gives way. It must still know what this kernel may write.
static bool place_areas(const struct launch *l) {
  if (!mirror_areas(l) || !upload_areas(l)) return false;
  if (twin_areas(l)) return true;
  weft_rt_end_session(l->session);
  if (!(l->session->arithmetic & WEFT_ONLY_FLOATS)) weft_rt_expect_any_type(l->session);
  return mirror_areas(l) && upload_areas(l) && twin_areas(l);
}

// Waits for a slice, and returns how many blocks the next may have.
static int64_t pace(const struct weft_slice *slice, uint64_t start, const char *place) {
  WEFT_MUST(place, cuCtxSynchronize, );
  double growth = (double)SLICE_NANOSECONDS / (double)(weft_rt_now_ns() - start + 1);
  double blocks = (double)slice->size[0] * slice->size[1] * slice->size[2] * (growth < SLICE_GROWTH ? growth : SLICE_GROWTH);
  return weft_max((int64_t)blocks, weft_rt_card.processors);
}

static bool start(const struct launch *l, CUfunction function, const struct weft_shape *s, const int64_t *args) {
  const struct weft_kernel *k = l->kernel;
  struct weft_slice slice = {0};
  const void *parameters[k->inputs + (l->areas_end - l->areas) + 6 + 2 * WEFT_MOST_BINS], **next = parameters;
  for (unsigned i = 0; i < k->inputs; i++) *next++ = &args[i];
  EACH_AREA(a, l) *next++ = &a->offset;
  for (int i = 0; i < 3; i++) *next++ = &slice.first[i];
  for (int i = 0; i < 3; i++) *next++ = &s->grid[i];
  for (unsigned i = 0; i < k->bin_count; i++) {
    const struct weft_extent *bins = &l->areas[k->bins[i]].access.written;
    *next++ = &bins->start, *next++ = &bins->end;
  }
#define LAUNCH(how) \
  how(k->place, cuLaunchKernel, function, slice.size[0], slice.size[1], slice.size[2], s->block[0], s->block[1], s->block[2], \
      s->shared, NULL, (void **)parameters, NULL)
  bool paced = weft_rt_card.has_watchdog;
  uint64_t started = paced ? weft_rt_now_ns() : 0;
  weft_rt_next_launch(&slice, s, paced ? FIRST_SLICE * weft_rt_card.processors : INT64_MAX);
  if (!LAUNCH(WEFT_TRY)) return false;
  // From here on the CPU could not take over.
  for (struct weft_slice ahead = slice; weft_rt_next_launch(&ahead, s, 1); ahead = slice) {
    weft_rt_next_launch(&slice, s, paced ? pace(&slice, started, k->place) : INT64_MAX);
    started = weft_rt_now_ns();
    LAUNCH(WEFT_MUST);
  }
  return true;
}

// All runs of a kernel share its flag, so those that may set it take turns.
static bool run_for_errno(const struct launch *l, const struct weft_function *f, const struct weft_shape *s, const int64_t *args,
                          int *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int32_t failed = 0;
  pthread_mutex_lock(&lock);
  bool started = start(l, f->handle, s, args);
  if (started) WEFT_MUST(l->kernel->place, cuMemcpyDtoH, &failed, f->domain_error, sizeof failed);
  if (failed) {
    *error = EDOM;
    WEFT_MUST(l->kernel->place, cuMemcpyHtoD, f->domain_error, &(int32_t){0}, sizeof failed);
  }
  pthread_mutex_unlock(&lock);
  return started;
}

bool weft_rt_run_kernel(struct weft_session *session, struct weft_kernel *kernel, const int64_t *args, int *error) {
  bool roams = kernel->flags & WEFT_MANAGED;
  if (roams && !weft_managed_complete()) return false;
  WEFT_EVALUATION(e, &kernel->footprint, args);
  weft_rt_evaluate(session, &e);
  while (kernel && !weft_rt_suits(kernel, e.values, weft_rt_card.processors)) kernel = kernel->other;
  if (!kernel) return false;
  const struct weft_function *function = weft_rt_function_of(kernel);
  if (!function) return false;

  struct area areas[kernel->footprint.area_count + 1];
  struct launch l = {session, kernel, areas, areas + kernel->footprint.area_count, roams};
  struct weft_shape shape;
  if (!weft_rt_choose_shape(&shape, kernel, e.values, function->limits) || !find_areas(&l, &e)) return false;
  unmirror_managed(&l);
  if (!place_areas(&l)) return false;
  bool started = kernel->flags & WEFT_ERRNO ? run_for_errno(&l, function, &shape, args, error)
                                            : start(&l, function->handle, &shape, args);
  if (!started) return false;

  atomic_fetch_add_explicit(&weft_rt_stats.kernels, 1, memory_order_relaxed);
  EACH_AREA(a, &l) {
    if (a->mirror) weft_rt_mirror_written(a->mirror, a->access.written, a->access.dense);
    weft_rt_outdate_scans(session, a->access.written);
  }
  if (l.uses_managed) WEFT_MUST(kernel->place, cuCtxSynchronize, );
  return true;
}
