// The entry points that load modules and launch their kernels.
#include <stdio.h>

#include "driver.h"
#include "machine.h"

// The decoded code stays, so that a stale handle is recognised.
static void unload(struct module *module) {
  for (uint32_t i = 0; i < module->variables.count; i++) release(module->variables.at[i]);
  module->unloaded = true;
}

static CUresult load_module(CUmodule *handle, const void *image) {
  if (!handle || !image) return CUDA_ERROR_INVALID_VALUE;
  struct module *module = zeroed(sizeof *module);
  module->is_wefts = strstr(image, ".entry weft_");
  CUresult result = parse_module(module, image);
  if (result) unload(module);
  else *handle = module;
  return result;
}

EXPORT CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER(NEEDS_CONTEXT);
  return load_module(module, image);
}

struct options {
  unsigned count;
  CUjit_option *names;
  void **values;
};

static void **option_value(struct options options, CUjit_option name) {
  for (unsigned i = 0; i < options.count; i++)
    if (options.names[i] == name) return &options.values[i];
  return NULL;
}

static void write_log(struct options options, CUjit_option buffer_name, CUjit_option size_name, const char *text) {
  void **buffer = option_value(options, buffer_name), **size = option_value(options, size_name);
  if (!buffer || !*buffer || !size || !(unsigned)(uintptr_t)*size) return;
  snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", text);
  *size = (void *)strlen(*buffer);
}

EXPORT CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *names, void **values) {
  ENTER(NEEDS_CONTEXT);
  if (count && (!names || !values)) return CUDA_ERROR_INVALID_VALUE;
  struct options options = {count, names, values};
  CUresult result = load_module(module, image);
  write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            result == CUDA_ERROR_INVALID_PTX ? last_finding : "");
  return result;
}

EXPORT CUresult cuModuleUnload(CUmodule module) {
  ENTER(NEEDS_CONTEXT);
  if (!module || module->unloaded) return CUDA_ERROR_INVALID_HANDLE;
  unload(module);
  return CUDA_SUCCESS;
}

EXPORT CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER(NEEDS_CONTEXT);
  if (!function || !name) return CUDA_ERROR_INVALID_VALUE;
  if (!module || module->unloaded) return CUDA_ERROR_INVALID_HANDLE;
  for (uint32_t i = 0; i < module->functions.count; i++) {
    struct function *f = module->functions.at[i];
    if (!f->is_kernel || !f->has_body || strcmp(f->name, name) != 0) continue;
    *function = f;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

EXPORT CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel) {
  ENTER(NEEDS_CONTEXT);
  if (!value) return CUDA_ERROR_INVALID_VALUE;
  if (!kernel || kernel->module->unloaded) return CUDA_ERROR_INVALID_HANDLE;
  uint64_t threads = volume(kernel->required_block) ? volume(kernel->required_block) : volume(kernel->max_block);
  switch (attribute) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = threads ? (int)threads : MAX_BLOCK_THREADS; return CUDA_SUCCESS;
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)kernel->shared_bytes; return CUDA_SUCCESS;
  default: return finding(CUDA_ERROR_INVALID_VALUE, "%s: attribute %u is not simulated", __func__, attribute);
  }
}

EXPORT CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  ENTER(NEEDS_CONTEXT);
  if (!name || (!address && !size)) return CUDA_ERROR_INVALID_VALUE;
  if (!module || module->unloaded) return CUDA_ERROR_INVALID_HANDLE;
  for (uint32_t i = 0; i < module->variables.count; i++) {
    const struct region *variable = module->variables.at[i];
    if (strcmp(variable->name, name) != 0) continue;
    if (address) *address = variable->base;
    if (size) *size = variable->size;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

static bool within(struct dimensions d, uint32_t x, uint32_t y, uint32_t z) {
  return d.along[0] <= x && d.along[1] <= y && d.along[2] <= z && volume(d) > 0;
}

// Returns the rule that the launch breaks, or NULL.
static const char *broken_rule(const struct launch *launch) {
  const struct function *kernel = launch->kernel;
  struct dimensions block = launch->block;
  if (!within(launch->grid, MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ))
    return "a grid is from 1x1x1 to 2147483647x65535x65535";
  if (!within(block, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z) || volume(block) > MAX_BLOCK_THREADS)
    return "a block has 1 to 1024 threads, at most 64 along z";
  if (volume(kernel->max_block) && volume(block) > volume(kernel->max_block)) return "the block exceeds .maxntid";
  if (volume(kernel->required_block) && memcmp(&block, &kernel->required_block, sizeof block) != 0)
    return "the block differs from .reqntid";
  if (kernel->shared_bytes + launch->dynamic_shared > MAX_SHARED_BYTES) return "a block has 48 KiB of shared memory";
  for (uint32_t i = 0; i < kernel->signature.parameters.count; i++)
    if (!launch->arguments || !launch->arguments[i]) return "an argument is missing";
  return NULL;
}

EXPORT CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                               unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **arguments,
                               void **extra) {
  ENTER(NEEDS_CONTEXT);
  if (!kernel || kernel->module->unloaded || !is_stream(stream)) return CUDA_ERROR_INVALID_HANDLE;
  if (extra) return finding(CUDA_ERROR_NOT_SUPPORTED, "kernel %s: arguments in 'extra' are not simulated", kernel->name);
  struct launch launch = {.kernel = kernel,
                          .grid = {{grid_x, grid_y, grid_z}},
                          .block = {{block_x, block_y, block_z}},
                          .dynamic_shared = shared,
                          .arguments = arguments};
  const char *rule = broken_rule(&launch);
  if (rule)
    return finding(CUDA_ERROR_INVALID_VALUE, "kernel %s, grid %ux%ux%u, block %ux%ux%u, %u dynamic shared bytes: %s",
                   kernel->name, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, rule);
  // Launches are asynchronous on a GPU, so a kernel's fault is the result of the calls that follow.
  break_context(run_launch(&launch));
  return CUDA_SUCCESS;
}
