// The driver comes up in two steps, each taken once: loading the library is quick, and starting it
// takes a good part of a second.
#include "driver.h"
#include "flags.h"
#include "pages.h"
#include "../system/host.h"
#include "../system/ranks.h"
#include "../scheduler/state.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

WEFT_PUBLIC extern const char weft_rt_gpu_awaited __attribute__((weak));
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

// The kernels are PTX 7.8 for sm_75. That version came with CUDA 11.8, whose driver is release 520.
enum { OLDEST_CUDA = 11080, OLDEST_RELEASE = 520, OLDEST_CAPABILITY = 75 };

struct weft_cuda weft_rt_cuda;
struct weft_card weft_rt_card;
bool weft_rt_flags_are_read;

static bool required;
static CUcontext context;
static _Thread_local bool has_context; // until the entry point returns
static _Thread_local CUcontext callers_context;
static atomic_bool permitted, started, abandoned, forked, exiting, torn_down;

__attribute__((format(printf, 1, 2))) static bool abandon(const char *format, ...) {
  char why[WEFT_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(why, sizeof why, format, args);
  va_end(args);
  if (required) weft_rt_fatal("%s; WEFT_GPU=require forbids running on the CPU", why);
  if (!atomic_exchange(&abandoned, true)) dprintf(2, "weft: warning: %s; running on the CPU\n", why);
  return false;
}

static const char *error_name(CUresult result) {
  static _Thread_local char number[sizeof "error 4294967295"];
  const char *name = NULL;
  if (weft_rt_cuda.cuGetErrorName(result, &name) == CUDA_SUCCESS && name) return name;
  snprintf(number, sizeof number, "error %u", result);
  return number;
}

static void note_fork(void) { forked = true; }
static void note_exit(void *unused) { (void)unused, exiting = true; }
static void note_teardown(void) { exiting = torn_down = true; }

// The program itself comes first.
static int find_interpreter(struct dl_phdr_info *program, size_t size, void *found) {
  (void)size;
  for (int i = 0; i < program->dlpi_phnum; i++) *(bool *)found |= program->dlpi_phdr[i].p_type == PT_INTERP;
  return 1;
}

// Returns what went wrong, or null.
static const char *open_library(void) {
  bool dynamic = false;
  dl_iterate_phdr(find_interpreter, &dynamic);
  if (!dynamic) return "a statically linked program cannot load the driver";
  if (!weft_rt_can_probe()) return "this system cannot tell which memory is readable";
  const char *path = secure_getenv("WEFT_CUDA_DRIVER");
  void *library = dlopen(path && *path ? path : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return dlerror();
#define LOOK_UP(name, suffix, parameters) \
  if (!(weft_rt_cuda.name = (CUresult(*) parameters)dlsym(library, #name suffix))) return dlerror();
  WEFT_CUDA_FUNCTIONS(LOOK_UP)
  return NULL;
}

// The driver allocates, starts threads and reserves much address space. It cannot be called in a signal
// handler, and a jump out of one would leave finished results on the device.
static bool suits_process(void) {
  return weft_rt_allocator_is_standard() && !weft_rt_host_uses_signals() && !weft_rt_memory_is_limited();
}

static void load(void) {
  const char *mode = getenv("WEFT_GPU");
  if (!mode || !*mode) mode = "auto";
  weft_rt_read_limits();
  if (strcmp(mode, "off") == 0 || !suits_process()) {
    abandoned = true;
    return;
  }
  required = strcmp(mode, "require") == 0;
  if (!required && strcmp(mode, "auto") != 0) weft_rt_fatal("WEFT_GPU=%s is not known; use auto, require or off", mode);
  weft_rt_flags_are_read = weft_rt_finds_flag_reader(); // before the driver, whose imports do not count
  const char *problem = open_library();
  if (problem) abandon("no usable GPU: %s", problem);
  pthread_atfork(NULL, NULL, note_fork);
  atexit(note_teardown);
}

static bool starts(CUresult result, const char *call) {
  return result == CUDA_SUCCESS || abandon("no usable GPU: %s failed with %s", call, error_name(result));
}

#define STEP(call, ...) starts(weft_rt_cuda.call(__VA_ARGS__), #call)

static bool is_recent_driver(void) {
  int version;
  if (!STEP(cuDriverGetVersion, &version)) return false;
  return version >= OLDEST_CUDA || abandon("no usable GPU: the driver is for CUDA %d.%d, and release %d (CUDA %d.%d) or later is needed",
                                           version / 1000, version % 1000 / 10, OLDEST_RELEASE, OLDEST_CUDA / 1000, OLDEST_CUDA % 1000 / 10);
}

static bool describe_card(struct weft_card *card, int ordinal) {
#define ASK(field, attribute) STEP(cuDeviceGetAttribute, &card->field, CU_DEVICE_ATTRIBUTE_##attribute, card->device)
  return STEP(cuDeviceGet, &card->device, ordinal) && STEP(cuDeviceTotalMem, &card->memory, card->device) &&
         ASK(compute_mode, COMPUTE_MODE) && ASK(major, COMPUTE_CAPABILITY_MAJOR) &&
         ASK(minor, COMPUTE_CAPABILITY_MINOR) && ASK(processors, MULTIPROCESSOR_COUNT) &&
         ASK(clock_khz, CLOCK_RATE) &&
         ASK(memory_clock_khz, MEMORY_CLOCK_RATE) && ASK(memory_bus_bits, GLOBAL_MEMORY_BUS_WIDTH) &&
         ASK(single_to_double_ratio, SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) && ASK(has_watchdog, KERNEL_EXEC_TIMEOUT) &&
         ASK(manages_memory, CONCURRENT_MANAGED_ACCESS);
}

static bool is_recent_card(const struct weft_card *card) { return 10 * card->major + card->minor >= OLDEST_CAPABILITY; }

// The ranks on a machine take the usable cards in turn. The driver lists only those in CUDA_VISIBLE_DEVICES, so a
// rank that was given a card of its own keeps it.
static bool choose_card(void) {
  int count;
  if (!STEP(cuDeviceGetCount, &count)) return false;
  if (count < 1) return abandon("no usable GPU: the driver lists no device");
  struct weft_card cards[count];
  unsigned usable = 0;
  for (int i = 0; i < count; i++) {
    if (!describe_card(&cards[usable], i)) return false;
    usable += is_recent_card(&cards[usable]) && cards[usable].compute_mode != CU_COMPUTEMODE_PROHIBITED;
  }
  if (!usable && is_recent_card(cards)) return abandon("no usable GPU: the card's compute mode is 'prohibited'");
  if (!usable) return abandon("no usable GPU: the card is sm_%d%d, and sm_%d or later is needed", cards->major, cards->minor, OLDEST_CAPABILITY);
  weft_rt_card = cards[weft_rt_local_rank() % usable];
  return true;
}

static void start(void) {
  sigset_t mask;
  weft_rt_block_async_signals(&mask); // for the driver's threads to inherit
  started = STEP(cuInit, 0) && is_recent_driver() && choose_card() && STEP(cuDevicePrimaryCtxRetain, &context, weft_rt_card.device);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  atexit(note_teardown); // again, to run before the handlers that the driver has just added
}

void weft_rt_driver_permit(void) {
  if (atomic_exchange(&permitted, true)) return;
  // exit runs its thread's destructors before any handler.
  if (__cxa_thread_atexit_impl) __cxa_thread_atexit_impl(note_exit, NULL, &context);
  if (weft_rt_driver_possible() && required) weft_rt_driver_ready();
}

bool weft_rt_driver_open(void) { return !forked && !exiting; }
bool weft_rt_driver_started(void) { return started; }

bool weft_rt_driver_possible(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (abandoned || !weft_rt_driver_open() || !suits_process() || (&weft_rt_gpu_awaited && !permitted)) return false;
  pthread_once(&once, load);
  return !abandoned;
}

bool weft_rt_driver_ready(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!weft_rt_driver_possible()) return false;
  pthread_once(&once, start);
  return started;
}

// Names the call that it made last in *call.
static CUresult set_context(const char **call) {
  *call = "cuCtxGetCurrent";
  if (has_context) return CUDA_SUCCESS;
  CUresult result = weft_rt_cuda.cuCtxGetCurrent(&callers_context);
  if (result == CUDA_SUCCESS && callers_context != context) {
    *call = "cuCtxSetCurrent";
    result = weft_rt_cuda.cuCtxSetCurrent(context);
  }
  has_context = result == CUDA_SUCCESS;
  return result;
}

void weft_rt_driver_leave(void) {
  if (!has_context) return;
  has_context = false;
  if (callers_context != context)
    weft_rt_driver_check(weft_rt_cuda.cuCtxSetCurrent(callers_context), "cuCtxSetCurrent", "the program's own context");
}

bool weft_rt_driver_enter(const char *place) {
  if (abandoned || !weft_rt_driver_open()) return false;
  const char *call;
  CUresult result = set_context(&call);
  return weft_rt_driver_check(result, call, place);
}

bool weft_rt_driver_check(CUresult result, const char *call, const char *place) {
  if (result == CUDA_SUCCESS) return true;
  if (result == CUDA_ERROR_OUT_OF_MEMORY || !weft_rt_driver_open()) return false;
  return abandon("%s failed with %s for %s", call, error_name(result), place);
}

// Another thread is ending the process, and should have the time to do so with its own status.
static void await_exit(void) {
  for (unsigned seconds = 5; seconds;) seconds = sleep(seconds);
}

// A thread that exit overtakes may still collect its results, until the driver is taken down.
void weft_rt_driver_demand(const char *place) {
  if (forked) weft_rt_fatal("the results of %s are on the GPU, which a forked child cannot reach", place);
  if (torn_down) {
    await_exit();
    weft_rt_fatal("the results of %s are on the GPU, which cannot be reached during exit", place);
  }
  const char *call;
  CUresult result = set_context(&call);
  weft_rt_driver_insist(result, call, place);
}

void weft_rt_driver_insist(CUresult result, const char *call, const char *place) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_DEINITIALIZED && exiting) await_exit();
  weft_rt_fatal("%s failed with %s, and the results of %s are lost; WEFT_GPU=off runs the program on the CPU", call,
                error_name(result), place);
}
