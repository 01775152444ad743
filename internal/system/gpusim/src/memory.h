// The device's address space.
#pragma once

#include "support.h"

enum space { GENERIC, GLOBAL, CONSTANT, SHARED, LOCAL, PARAM };

// Where things lie among generic addresses. No host maps these, with or without pointer tagging.
#define DEVICE_WINDOW (UINT64_C(0xd0) << 48)
#define SHARED_WINDOW (UINT64_C(0xe1) << 48)
#define LOCAL_WINDOW (UINT64_C(0xe2) << 48) // then 4 GiB for each thread of the block
#define CODE_WINDOW (UINT64_C(0xe3) << 48)

// A shared or local address is an object's number, and an offset of this many bits. Objects thus lie
// far apart, and an overrun of one does not reach the next.
enum { OBJECT_BITS = 20, MAX_OBJECTS = 1 << (32 - OBJECT_BITS) };

// So many undefined bytes follow each region from allocate_device.
enum { WIDEST_ACCESS = 32 };

// An allocation, a variable, or a part of a stack frame.
struct region {
  uint64_t base, size;
  uint8_t *data;
  uint8_t *undefined; // a bit for each bit of data; NULL for managed memory, which the host writes unseen
  const char *name;   // NULL for an allocation
  enum space space;
  bool freed;
};

// These return NULL when the device is full. No address is ever given out twice.
struct region *allocate_device(uint64_t size);
struct region *allocate_managed(uint64_t size);
void release(struct region *region);
uint64_t free_bytes(void);

static inline bool is_managed(const struct region *region) { return region->base < DEVICE_WINDOW; }

static inline bool holds(const struct region *region, uint64_t address, uint64_t size) {
  uint64_t offset = address - region->base;
  return offset < region->size && size <= region->size - offset && !region->freed;
}

// Returns the allocation or variable, freed or not, that address is in or close to, or else NULL.
struct region *region_near(uint64_t address);

// Gives the region the content of memory that was never written.
void poison(struct region *region);

// Marks bytes as written.
void define(struct region *region, uint64_t address, uint64_t size);

// Says where address lies with respect to region, which may be NULL. The text lasts until the next call.
const char *describe_address(const struct region *region, uint64_t address);
