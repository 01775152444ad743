// Declarations of registers and variables, and initialisers.
#include "parser.h"

enum { MAX_REGISTERS = 1 << 20, MAX_ALIGNMENT = 1 << 16 };

#define MAX_VARIABLE_BYTES (UINT64_C(1) << 40)

static struct type parse_type(struct parser *p) {
  struct type type;
  if (!type_named(p->token, &type)) reject(p, "unknown type '%.*s'", TOKEN(p->token));
  advance(p);
  return type;
}

void parse_registers(struct parser *p) {
  unsigned bits = parse_type(p).bits;
  struct value unwritten = {low_bits(bits), settings.uninit == UNINIT_OFF ? 0 : low_bits(bits)};
  do {
    struct symbol symbol = {.name = identifier(p), .kind = REGISTER, .index = p->function->slots.count, .bits = bits};
    if (accept(p, "<")) {
      symbol.count = (uint32_t)natural(p, MAX_REGISTERS);
      expect(p, ">");
    }
    for (uint32_t i = 0; i == 0 || i < symbol.count; i++) add_slot(p, unwritten);
    declare(p, symbol);
  } while (accept(p, ","));
}

struct declarator {
  struct token name;
  struct type type;
  uint64_t alignment, size;
};

static uint64_t parse_alignment(struct parser *p) {
  if (!accept(p, ".align")) return 0;
  uint64_t alignment = natural(p, MAX_ALIGNMENT);
  if (__builtin_popcountll(alignment) != 1) reject(p, "an alignment must be a power of two");
  return alignment;
}

static struct declarator parse_declarator(struct parser *p) {
  struct declarator d = {.alignment = parse_alignment(p)};
  d.type = parse_type(p);
  if (d.type.kind == 'p') reject(p, "only a register can be a predicate");
  d.size = d.type.bits / 8u;
  if (!d.alignment) d.alignment = d.size;
  if (accept(p, ".ptr")) { // what follows describes the memory pointed to
    (void)(accept(p, ".global") || accept(p, ".shared") || accept(p, ".const") || accept(p, ".local"));
    parse_alignment(p);
  }
  d.name = identifier(p);
  while (accept(p, "[")) {
    d.size *= is(p->token, "]") ? 0 : natural(p, MAX_VARIABLE_BYTES / (d.size ? d.size : 1));
    expect(p, "]");
  }
  return d;
}

static void declare_variable(struct parser *p, const struct declarator *d, enum space space, uint64_t address) {
  declare(p, (struct symbol){.name = d->name, .kind = VARIABLE, .space = space, .address = address, .size = d->size});
}

struct span parse_frame_variable(struct parser *p, enum space space) {
  struct declarator d = parse_declarator(p);
  unsigned object = space == PARAM ? PARAM_OBJECT : LOCAL_OBJECT;
  uint32_t *size = &p->function->object_size[object];
  uint64_t offset = round_up(space == PARAM ? p->param_top : *size, d.alignment), end = offset + d.size;
  if (end > MAX_LOCAL_BYTES) reject(p, "the frame needs over %d bytes", MAX_LOCAL_BYTES);
  if (space == PARAM) p->param_top = (uint32_t)end;
  if (end > *size) *size = (uint32_t)end;
  declare_variable(p, &d, space, ((object + 1) << OBJECT_BITS) + offset);
  return (struct span){(uint32_t)offset, (uint32_t)d.size};
}

static uint64_t parse_address(struct parser *p) {
  bool generic = accept(p, "generic");
  if (generic) expect(p, "(");
  struct symbol symbol = use_symbol(p);
  if (symbol.kind == REGISTER || symbol.space > CONSTANT) reject(p, "'%.*s' has no fixed address", TOKEN(symbol.name));
  if (generic) expect(p, ")");
  return symbol.address + parse_offset(p);
}

// Reads a number, an address, or one byte of an address, which is written 0xFF00(address).
static uint64_t parse_element(struct parser *p, struct type type) {
  if (!at_number(p)) return parse_address(p);
  uint64_t value = literal(p, type.bits == 8 ? (struct type){'u', 64} : type);
  if (!value || !accept(p, "(")) return value;
  value = (parse_address(p) & value) >> __builtin_ctzll(value);
  expect(p, ")");
  return value;
}

static void parse_initialiser(struct parser *p, struct type type, struct region *region) {
  bool braces = accept(p, "{");
  uint64_t offset = 0, size = type.bits / 8u;
  do {
    if (offset + size > region->size) reject(p, "too many values for %s", region->name);
    uint64_t value = parse_element(p, type);
    memcpy(region->data + offset, &value, size);
    offset += size;
  } while (braces && accept(p, ","));
  if (braces) expect(p, "}");
}

static uint64_t add_shared(struct parser *p, const struct declarator *d) {
  if (d->size > MAX_SHARED_BYTES) reject(p, "%.*s needs over %d bytes of shared memory", TOKEN(d->name), MAX_SHARED_BYTES);
  if (p->module->shared.count == MAX_OBJECTS) reject(p, "over %d shared variables", MAX_OBJECTS);
  uint8_t *data = zeroed(2 * d->size);
  struct region region = {.base = (uint64_t)p->module->shared.count << OBJECT_BITS,
                          .size = d->size,
                          .data = data,
                          .undefined = data + d->size,
                          .name = strndup(d->name.text, (size_t)d->name.length),
                          .space = SHARED};
  APPEND(p->module->shared, (struct shared_variable){.region = region});
  return region.base;
}

static struct region *add_global(struct parser *p, const struct declarator *d, enum space space) {
  if (space == CONSTANT && (p->constant_bytes += d->size) > MAX_CONST_BYTES)
    reject(p, "the module needs over %d bytes of constant memory", MAX_CONST_BYTES);
  struct region *region = allocate_device(d->size);
  if (!region) {
    p->result = CUDA_ERROR_OUT_OF_MEMORY; // no mistake, so no report
    longjmp(p->abandon, 1);
  }
  region->name = strndup(d->name.text, (size_t)d->name.length);
  region->space = space;
  memset(region->data, 0, region->size);
  define(region, region->base, region->size);
  APPEND(p->module->variables, region);
  return region;
}

void parse_module_variable(struct parser *p, enum space space, bool is_extern) {
  struct declarator d = parse_declarator(p);
  if (space == SHARED) {
    declare_variable(p, &d, space, is_extern ? DYNAMIC_SHARED << OBJECT_BITS : add_shared(p, &d));
    return;
  }
  if (is_extern) reject(p, "%.*s is not defined in the module", TOKEN(d.name));
  struct region *region = add_global(p, &d, space);
  declare_variable(p, &d, space, region->base);
  if (accept(p, "=")) parse_initialiser(p, d.type, region);
}
