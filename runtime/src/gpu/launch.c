#include "launch.h"
#include "driver.h"
#include "eval.h"
#include "session.h"
#include "shape.h"
#include "managed_heap.h"
#include "../system/stats.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What kernel->loaded points to.
struct function {
  CUfunction handle;
  struct weft_limits limits;
  CUdeviceptr domain_error; // with WEFT_ERRNO
};

static CUmodule load_module(struct weft_module *module, const char *place) {
  if (module->loaded || !weft_rt_driver_enter(place)) return module->loaded;
  char log[256] = "", detail[512];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule handle;
  CUresult result = weft_rt_cuda.cuModuleLoadDataEx(&handle, module->ptx, 2, options, values);
  snprintf(detail, sizeof detail, "%s (%.*s)", place, (int)strcspn(log, "\n"), log);
  if (weft_rt_driver_check(result, "cuModuleLoadDataEx", *log ? detail : place)) module->loaded = handle;
  return module->loaded;
}

static struct function *load_function(struct weft_kernel *kernel) {
  CUmodule module = load_module(kernel->module, kernel->place);
  struct function f = {.limits.processors = weft_rt_card.processors}, *kept;
  bool loaded = module && WEFT_TRY(kernel->place, cuModuleGetFunction, &f.handle, module, kernel->name) &&
                WEFT_TRY(kernel->place, cuFuncGetAttribute, &f.limits.threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, f.handle) &&
                WEFT_TRY(kernel->place, cuFuncGetAttribute, &f.limits.static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, f.handle);
  if (loaded && kernel->flags & WEFT_ERRNO)
    loaded = WEFT_TRY(kernel->place, cuModuleGetGlobal, &f.domain_error, NULL, module, "weft_domain_error");
  if (!loaded || !(kept = malloc(sizeof f))) return NULL;
  *kept = f;
  return kept;
}

static const struct function *function_of(struct weft_kernel *kernel) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (!kernel->loaded) {
    pthread_mutex_lock(&lock);
    if (!kernel->loaded) kernel->loaded = load_function(kernel);
    pthread_mutex_unlock(&lock);
  }
  return kernel->loaded;
}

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

// What needs a twin goes first, or bytes that are also read would be sent twice.
static bool upload_areas(const struct launch *l) {
  EACH_AREA(a, l)
    if (a->mirror && !a->access.dense && !weft_rt_mirror_fill(a->mirror, a->access.written, true)) return false;
  EACH_AREA(a, l)
    if (a->mirror && !weft_rt_mirror_fill(a->mirror, a->access.read, false)) return false;
  return true;
}

static bool start(const struct launch *l, CUfunction function, const struct weft_shape *s, const int64_t *args) {
  void *parameters[l->kernel->inputs + (l->areas_end - l->areas) + 1], **next = parameters;
  for (unsigned i = 0; i < l->kernel->inputs; i++) *next++ = (void *)&args[i];
  EACH_AREA(a, l) *next++ = &a->offset;
  return WEFT_TRY(l->kernel->place, cuLaunchKernel, function, s->grid[0], s->grid[1], s->grid[2], s->block[0], s->block[1],
                  s->block[2], s->shared, NULL, parameters, NULL);
}

// All kernels of a module share the flag, so those that may set it take turns.
static bool run_for_errno(const struct launch *l, const struct function *f, const struct weft_shape *s, const int64_t *args,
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
  while (kernel && kernel->unfit && !weft_is_empty(e.values[kernel->unfit])) kernel = kernel->other;
  if (!kernel) return false;
  const struct function *function = function_of(kernel);
  if (!function) return false;

  struct area areas[kernel->footprint.area_count + 1];
  struct launch l = {session, kernel, areas, areas + kernel->footprint.area_count, roams};
  struct weft_shape shape;
  if (!weft_rt_choose_shape(&shape, kernel, e.values, function->limits) || !find_areas(&l, &e)) return false;
  unmirror_managed(&l);
  if (!mirror_areas(&l) || !upload_areas(&l)) return false;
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
