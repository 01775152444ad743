// What every part of the simulator shares: the device's limits, the settings, reports and arrays.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

enum {
  ARCHITECTURE = 75,
  MAX_DEVICES = 16,
  MAX_ATTRIBUTE_SETTINGS = 32,
  WARP_SIZE = 32,
  MAX_BLOCK_THREADS = 1024,
  MAX_BLOCK_Z = 64,
  MAX_GRID_X = INT32_MAX,
  MAX_GRID_YZ = 65535,
  MAX_SHARED_BYTES = 48 << 10,
  MAX_CONST_BYTES = 64 << 10,
  MAX_PARAM_BYTES = 4 << 10,
  MAX_LOCAL_BYTES = 512 << 10,
  MAX_CALL_DEPTH = 1024,
};

// The WEFT_GPUSIM_* variables.
extern struct settings {
  uint64_t seed;   // 0 keeps blocks and threads in order
  uint64_t memory; // the device's size in bytes
  int devices, driver_version;
  struct attribute_setting {
    int device; // -1 for all
    int attribute, value;
  } attributes[MAX_ATTRIBUTE_SETTINGS];
  unsigned attribute_count;
  bool trace;
  bool survive; // a finding becomes the driver's error, and the process goes on
  enum { UNINIT_OFF, UNINIT_USE, UNINIT_COPY } uninit;
  struct {
    char entry[64];
    uint64_t call; // counts from 1; 0 injects nothing
    CUresult result;
  } inject;
} settings;

void read_settings(void);

// Returns NULL for a value that is no result.
const char *result_name(CUresult result);

#define PRINTF(index) __attribute__((format(printf, index, index + 1)))

// Reports a mistake in the simulated program. Ends the process, or under settings.survive returns result.
PRINTF(2) CUresult finding(CUresult result, const char *format, ...);
extern char last_finding[1024];

// Ends the process because the simulator itself cannot go on.
PRINTF(1) _Noreturn void fatal(const char *format, ...);

// Like realloc, and like calloc for one object, but they never return NULL.
void *resize(void *memory, size_t size);
void *zeroed(size_t size);

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define LIST(type)            \
  struct {                    \
    type *at;                 \
    uint32_t count, capacity; \
  }

#define APPEND(list, ...)                                                   \
  do {                                                                      \
    if ((list).count == (list).capacity) {                                  \
      (list).capacity = 2 * (list).capacity + 4;                            \
      (list).at = resize((list).at, (list).capacity * sizeof *(list).at);   \
    }                                                                       \
    (list).at[(list).count] = __VA_ARGS__;                                  \
    (list).count++;                                                         \
  } while (0)

static inline uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }
