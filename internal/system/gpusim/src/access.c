// Loads, stores and atomics, and the checks on them.
#include "machine.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the device is little-endian, and so must the host be");

static const char *const space_names[] = {"generic", "global", "constant", "shared", "local", "parameter"};

uint64_t window(const struct thread *t, enum space space) {
  if (space == SHARED) return SHARED_WINDOW;
  return space == LOCAL || space == PARAM ? LOCAL_WINDOW + ((uint64_t)t->index << 32) : 0;
}

enum space space_of(uint64_t generic_address) {
  uint64_t start = generic_address & ~low_bits(48);
  return start == SHARED_WINDOW ? SHARED : start == LOCAL_WINDOW ? LOCAL : GLOBAL;
}

// Rounding up lets a report name the object that an address falls just short of.
static uint64_t object_near(uint64_t address) { return (address + (1 << OBJECT_BITS) / 4) >> OBJECT_BITS; }

static struct region *shared_region(const struct thread *t, uint64_t address) {
  struct module *module = t->launch->kernel->module;
  uint64_t object = object_near(address);
  if (object == NULL_SHARED || object >= module->shared.count) return NULL;
  struct shared_variable *variable = &module->shared.at[object];
  if (variable->block != t->launch->block_serial) {
    variable->block = t->launch->block_serial;
    poison(&variable->region);
  }
  return &variable->region;
}

static struct region *local_region(const struct thread *t, uint64_t address) {
  uint64_t object = object_near(address) - 1;
  if (object / FRAME_OBJECTS >= t->depth) return NULL;
  return &t->frames.at[object / FRAME_OBJECTS].objects[object % FRAME_OBJECTS];
}

static struct region *global_region(struct instruction *in, uint64_t address) {
  if (!in->last_region || !holds(in->last_region, address, 1)) in->last_region = region_near(address);
  return in->last_region;
}

struct place {
  uint8_t *data, *undefined;
  enum space space;
};

static _Noreturn void refuse(const struct thread *t, CUresult result, const char *adjective, unsigned size,
                             const char *where) {
  const char *access = t->now->action == LOAD ? "load" : t->now->action == STORE ? "store" : "atomic update";
  fault(t, result, "%s %s of %u bytes at %s", adjective, access, size, where);
}

static _Noreturn void refuse_address(const struct thread *t, const struct region *region, enum space space,
                                     uint64_t address, unsigned size) {
  const char *where = describe_address(region, address);
  if (!region && space == LOCAL && address >> 32 && address < (uint64_t)MAX_BLOCK_THREADS << 32)
    where = "the local memory of another thread";
  else if (!region && space == LOCAL)
    where = "an address in no live frame of this thread";
  refuse(t, CUDA_ERROR_ILLEGAL_ADDRESS, region && !region->freed ? "out-of-bounds" : "invalid", size, where);
}

// LLVM 16 loads a one-bit variable as 16 bits, and libclc loads the end of a table in one vector. Such a
// load cannot fault, and the bytes too many are undefined, so that a use of them is still reported.
static bool overreads_variable(const struct instruction *in, const struct region *region, uint64_t address) {
  return in->action == LOAD && region->name && region->space <= CONSTANT && holds(region, address, 1);
}

static inline struct place locate(const struct thread *t) {
  struct instruction *in = t->now;
  unsigned size = in->type.bits / 8u * in->count;
  uint64_t address = defined(t, in->address, "an address") + (uint64_t)in->offset;
  enum space space = in->space;
  if (space == GENERIC) {
    space = space_of(address);
    address ^= window(t, space);
  }
  struct region *region = space == SHARED  ? shared_region(t, address)
                          : space >= LOCAL ? local_region(t, address)
                                           : global_region(in, address);
  if (!region || !(holds(region, address, size) || overreads_variable(in, region, address)))
    refuse_address(t, region, space, address, size);
  if (address & (size - 1))
    refuse(t, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned", size, describe_address(region, address));
  if (in->space != GENERIC && space < LOCAL && region->space != space)
    fault(t, CUDA_ERROR_INVALID_ADDRESS_SPACE, "%s access to %s memory, at %s", space_names[space],
          space_names[region->space], describe_address(region, address));
  if (region->space == CONSTANT && in->action != LOAD)
    fault(t, CUDA_ERROR_INVALID_ADDRESS_SPACE, "write to constant memory, at %s", describe_address(region, address));
  uint64_t offset = address - region->base;
  return (struct place){region->data + offset, region->undefined ? region->undefined + offset : NULL, region->space};
}

// Each size is spelled out so that it becomes one move.
static inline void copy_element(void *to, const void *from, unsigned bits) {
  switch (bits) {
  case 8: memcpy(to, from, 1); break;
  case 16: memcpy(to, from, 2); break;
  case 32: memcpy(to, from, 4); break;
  default: memcpy(to, from, 8);
  }
}

static inline uint64_t read_bits(const uint8_t *from, unsigned bits) {
  uint16_t half;
  uint32_t word;
  uint64_t whole;
  switch (bits) {
  case 8: return *from;
  case 16: return memcpy(&half, from, sizeof half), half;
  case 32: return memcpy(&word, from, sizeof word), word;
  default: return memcpy(&whole, from, sizeof whole), whole;
  }
}

static inline struct value read_element(struct thread *t, struct place place, unsigned index) {
  unsigned bits = t->now->type.bits, offset = index * bits / 8;
  struct value v = {read_bits(place.data + offset, bits), place.undefined ? read_bits(place.undefined + offset, bits) : 0};
  if (v.undefined) t->undefined_line = t->now->line;
  return v;
}

static inline void write_element(const struct thread *t, struct place place, unsigned index, struct value v) {
  unsigned bits = t->now->type.bits, offset = index * bits / 8;
  if (place.space == GLOBAL && v.undefined & ~v.bits & low_bits(bits))
    fault_undefined(t, "a result stored to global memory");
  copy_element(place.data + offset, &v.bits, bits);
  if (place.undefined) copy_element(place.undefined + offset, &v.undefined, bits);
}

void load(struct thread *t) {
  const struct instruction *in = t->now;
  struct place place = locate(t);
  for (unsigned i = 0; i < in->count; i++) {
    struct value v = read_element(t, place, i);
    if (in->type.kind == 's') {
      v.bits = (uint64_t)sign_extend(v.bits, in->type.bits) & in->mask;
      v.undefined = (uint64_t)sign_extend(v.undefined, in->type.bits) & in->mask;
    }
    t->slots[in->source[i]] = v;
  }
}

void store(struct thread *t) {
  struct place place = locate(t);
  for (unsigned i = 0; i < t->now->count; i++) write_element(t, place, i, t->slots[t->now->source[i]]);
}

void update_atomically(struct thread *t) {
  struct place place = locate(t);
  if (place.space == LOCAL) fault(t, CUDA_ERROR_INVALID_ADDRESS_SPACE, "atomic update of local memory");
  struct instruction in = *t->now;
  in.space = place.space;
  struct value v[4] = {read_element(t, place, 0), t->slots[in.source[0]], t->slots[in.source[1]]};
  if (v[0].undefined | v[1].undefined | v[2].undefined) write_element(t, place, 0, compute_undefined(&in, v));
  else write_element(t, place, 0, (struct value){in.compute(&in, v[0].bits, v[1].bits, v[2].bits, 0), 0});
  t->slots[in.result] = v[0];
}
