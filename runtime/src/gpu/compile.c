// A file has several kernels for each loop, of which a run wants few. So each is compiled as a module of its own.
#include "compile.h"
#include "driver.h"
#include "transfer.h"
#include "../system/system.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *past_body(const char *text) {
  for (int depth = 0; *text; text++) {
    depth += (*text == '{') - (*text == '}');
    if (*text == '}' && depth == 0) return text + 1;
  }
  return text;
}

// Returns a copy of the PTX that has no other kernel. The driver drops the functions that only those call.
static char *ptx_of(const struct weft_kernel *kernel) {
  static const char keyword[] = ".visible .entry ";
  const char *rest = kernel->module->ptx;
  char *text = malloc(strlen(rest) + 1), *end = text;
  if (!text) return NULL;
  size_t length = strlen(kernel->name);
  for (const char *entry; (entry = strstr(rest, keyword));) {
    const char *name = entry + sizeof keyword - 1, *after = past_body(name);
    size_t kept = (size_t)((strncmp(name, kernel->name, length) == 0 && name[length] == '(' ? after : entry) - rest);
    end = (char *)memcpy(end, rest, kept) + kept, rest = after;
  }
  memcpy(end, rest, strlen(rest) + 1);
  return text;
}

static CUmodule load_module(const struct weft_kernel *kernel) {
  char log[256] = "", detail[512], *ptx = weft_rt_driver_enter(kernel->place) ? ptx_of(kernel) : NULL;
  if (!ptx) return NULL;
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule module;
  CUresult result = weft_rt_cuda.cuModuleLoadDataEx(&module, ptx, 2, options, values);
  free(ptx);
  snprintf(detail, sizeof detail, "%s (%.*s)", kernel->place, (int)strcspn(log, "\n"), log);
  return weft_rt_driver_check(result, "cuModuleLoadDataEx", *log ? detail : kernel->place) ? module : NULL;
}

static struct weft_function *load_function(const struct weft_kernel *kernel) {
  CUmodule module = load_module(kernel);
  struct weft_function f = {.limits.processors = weft_rt_card.processors}, *kept;
  bool loaded = module && WEFT_TRY(kernel->place, cuModuleGetFunction, &f.handle, module, kernel->name) &&
                WEFT_TRY(kernel->place, cuFuncGetAttribute, &f.limits.threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, f.handle) &&
                WEFT_TRY(kernel->place, cuFuncGetAttribute, &f.limits.static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, f.handle);
  if (loaded && kernel->flags & WEFT_ERRNO)
    loaded = WEFT_TRY(kernel->place, cuModuleGetGlobal, &f.domain_error, NULL, module, "weft_domain_error");
  if (!loaded || !(kept = malloc(sizeof f))) return NULL;
  *kept = f;
  return kept;
}

const struct weft_function *weft_rt_function_of(struct weft_kernel *kernel) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (!kernel->loaded) {
    uint64_t start = weft_rt_now_ns();
    pthread_mutex_lock(&lock);
    if (!kernel->loaded) kernel->loaded = load_function(kernel);
    pthread_mutex_unlock(&lock);
    weft_rt_gpu_overhead += weft_rt_now_ns() - start;
  }
  return kernel->loaded;
}
