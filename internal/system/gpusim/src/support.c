#include "support.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_FINDING = 70 };

struct settings settings;
char last_finding[1024];

#define NAMED(name, value) {#name, name},
static const struct {
  const char *name;
  CUresult result;
} results[] = {EACH_RESULT(NAMED)};

const char *result_name(CUresult result) {
  for (size_t i = 0; i < COUNT(results); i++)
    if (results[i].result == result) return results[i].name;
  return NULL;
}

static void report(const char *format, va_list args) {
  vsnprintf(last_finding, sizeof last_finding, format, args);
  dprintf(2, "weft gpusim: error: %s\n", last_finding);
}

CUresult finding(CUresult result, const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(format, args);
  va_end(args);
  // An error code alone could be answered by running on the CPU, which would hide the mistake.
  if (!settings.survive) _exit(EXIT_FINDING);
  return result;
}

void fatal(const char *format, ...) {
  va_list args;
  va_start(args, format);
  report(format, args);
  va_end(args);
  _exit(EXIT_FINDING);
}

void *resize(void *memory, size_t size) {
  memory = realloc(memory, size ? size : 1);
  if (!memory) fatal("the host is out of memory");
  return memory;
}

void *zeroed(size_t size) { return memset(resize(NULL, size), 0, size); }

static const char *variable(const char *name) {
  const char *text = getenv(name);
  return text && *text ? text : NULL;
}

// Reads a decimal number, which K, M or G may follow.
static bool parse_number(const char *text, uint64_t *value) {
  static const char units[] = "KMG";
  char *end;
  errno = 0;
  *value = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || errno) return false;
  if (!*end) return true;
  const char *unit = strchr(units, *end);
  return unit && !end[1] && !__builtin_mul_overflow(*value, UINT64_C(1024) << 10 * (unit - units), value);
}

static uint64_t number_setting(const char *name, uint64_t otherwise) {
  const char *text = variable(name);
  uint64_t value = otherwise;
  if (text && !parse_number(text, &value)) fatal("%s=%s: expected a number, such as 7 or 64M", name, text);
  return value;
}

// Returns the position of the variable's value among choices, which are separated by '|'.
static unsigned choice_setting(const char *name, const char *choices, unsigned otherwise) {
  const char *text = variable(name);
  if (!text) return otherwise;
  const char *choice = choices;
  for (unsigned position = 0;; position++) {
    size_t length = strcspn(choice, "|");
    if (strlen(text) == length && memcmp(text, choice, length) == 0) return position;
    if (!choice[length]) fatal("%s=%s: expected %s", name, text, choices);
    choice += length + 1;
  }
}

static bool parse_result(const char *text, CUresult *result) {
  uint64_t value = 0;
  for (size_t i = 0; i < COUNT(results); i++)
    if (strcmp(results[i].name, text) == 0) value = results[i].result;
  if (!value && !parse_number(text, &value)) return false;
  *result = (CUresult)value;
  return value > 0 && value <= CUDA_ERROR_UNKNOWN;
}

static void read_injection(void) {
  const char *text = variable("WEFT_GPUSIM_INJECT");
  if (!text) return;
  char call[32], result[64];
  if (sscanf(text, "%63[^:]:%31[^:]:%63s", settings.inject.entry, call, result) != 3 ||
      !parse_number(call, &settings.inject.call) || !settings.inject.call ||
      !parse_result(result, &settings.inject.result))
    fatal("WEFT_GPUSIM_INJECT=%s: expected ENTRY:N:ERROR, such as cuMemAlloc:1:CUDA_ERROR_OUT_OF_MEMORY", text);
}

static void read_attributes(void) {
  const char *text = variable("WEFT_GPUSIM_ATTRIBUTES");
  for (const char *at = text; at; at = *at ? at + 1 : NULL) {
    struct attribute_setting s;
    int length = 0;
    if (sscanf(at, "%d:%d=%d%n", &s.device, &s.attribute, &s.value, &length) != 3) {
      s.device = -1;
      sscanf(at, "%d=%d%n", &s.attribute, &s.value, &length);
    }
    at += length;
    if (!length || (*at && *at != ',') || settings.attribute_count == COUNT(settings.attributes))
      fatal("WEFT_GPUSIM_ATTRIBUTES=%s: expected a list of [DEVICE:]ATTRIBUTE=VALUE, such as 17=1,87=64", text);
    settings.attributes[settings.attribute_count++] = s;
  }
}

static int bounded_setting(const char *name, int otherwise, int most) {
  uint64_t value = number_setting(name, (uint64_t)otherwise);
  if (value > (uint64_t)most) fatal("%s=%s: expected at most %d", name, variable(name), most);
  return (int)value;
}

void read_settings(void) {
  settings.seed = number_setting("WEFT_GPUSIM_SEED", 0);
  settings.memory = number_setting("WEFT_GPUSIM_MEMORY", UINT64_C(4) << 30);
  settings.devices = bounded_setting("WEFT_GPUSIM_DEVICES", 1, MAX_DEVICES);
  settings.driver_version = bounded_setting("WEFT_GPUSIM_VERSION", 13000, INT32_MAX);
  settings.trace = choice_setting("WEFT_GPUSIM_TRACE", "0|1", 0);
  settings.survive = choice_setting("WEFT_GPUSIM_ON_ERROR", "exit|return", 0);
  settings.uninit = choice_setting("WEFT_GPUSIM_UNINIT", "off|use|copy", UNINIT_USE);
  read_attributes();
  read_injection();
}
