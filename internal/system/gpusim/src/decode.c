// Decodes one instruction. Its mnemonic splits into types, qualifiers and the rest, which with the
// type's kind picks an opcode; the opcode says what operands follow.
#include "parser.h"

static const struct {
  const char *name;
  enum qualifier qualifier;
  uint8_t value;
} qualifiers[] = {
    {".rn", Q_ROUND, NEAREST},     {".rz", Q_ROUND, TOWARD_ZERO},     {".rm", Q_ROUND, DOWNWARD},
    {".rp", Q_ROUND, UPWARD},      {".rni", Q_INTEGRAL, NEAREST},     {".rzi", Q_INTEGRAL, TOWARD_ZERO},
    {".rmi", Q_INTEGRAL, DOWNWARD}, {".rpi", Q_INTEGRAL, UPWARD},     {".ftz", Q_FTZ, 0},
    {".sat", Q_SAT, 0},            {".approx", Q_APPROX, 0},          {".full", Q_APPROX, 0},
    {".global", Q_SPACE, GLOBAL},  {".const", Q_SPACE, CONSTANT},     {".shared", Q_SPACE, SHARED},
    {".local", Q_SPACE, LOCAL},    {".param", Q_SPACE, PARAM},        {".v2", Q_VECTOR, 2},
    {".v4", Q_VECTOR, 4},
};

static const char *const orderings[] = {".volatile", ".weak", ".relaxed", ".acquire", ".release", ".acq_rel", ".sc",
                                        ".cta",      ".gpu",  ".gl",      ".sys",     ".nc",      ".ca",      ".cg",
                                        ".cs",       ".lu",   ".cv",      ".wb",      ".wt"};

static const struct {
  const char *name;
  uint8_t which;
} special_registers[] = {
    {"%tid.x", THREAD_ID},    {"%tid.y", THREAD_ID + 1},    {"%tid.z", THREAD_ID + 2},
    {"%ntid.x", BLOCK_SIZE},  {"%ntid.y", BLOCK_SIZE + 1},  {"%ntid.z", BLOCK_SIZE + 2},
    {"%ctaid.x", BLOCK_ID},   {"%ctaid.y", BLOCK_ID + 1},   {"%ctaid.z", BLOCK_ID + 2},
    {"%nctaid.x", GRID_SIZE}, {"%nctaid.y", GRID_SIZE + 1}, {"%nctaid.z", GRID_SIZE + 2},
    {"%laneid", LANE_ID},
    {"%warpid", WARP_ID},
    {"%lanemask_eq", LANE_MASK + EQUAL},
    {"%lanemask_lt", LANE_MASK + LESS},
    {"%lanemask_le", LANE_MASK + (LESS | EQUAL)},
    {"%lanemask_gt", LANE_MASK + GREATER},
    {"%lanemask_ge", LANE_MASK + (GREATER | EQUAL)},
};

static bool take_suffix(struct instruction *in, struct token suffix) {
  if (!in->from.kind && type_named(suffix, in->type.kind ? &in->from : &in->type)) return true;
  for (size_t i = 0; i < COUNT(qualifiers); i++) {
    enum qualifier q = qualifiers[i].qualifier;
    if (!is(suffix, qualifiers[i].name) || in->qualifiers & q) continue;
    in->qualifiers |= q;
    if (q == Q_SPACE) in->space = qualifiers[i].value;
    if (q == Q_VECTOR) in->count = qualifiers[i].value;
    if (q == Q_ROUND || q == Q_INTEGRAL) in->rounding = qualifiers[i].value;
    return true;
  }
  for (size_t i = 0; i < COUNT(orderings); i++)
    if (is(suffix, orderings[i])) return in->qualifiers |= Q_ORDER;
  return false;
}

// A conversion says how it rounds exactly when it can lose something.
static bool rounds_properly(const struct instruction *in) {
  unsigned given = in->qualifiers & (Q_ROUND | Q_INTEGRAL);
  if (in->from.kind != 'f') return given == (in->type.kind == 'f' ? Q_ROUND : 0);
  if (in->type.kind != 'f') return given == Q_INTEGRAL;
  if (in->type.bits == in->from.bits) return !(given & Q_ROUND);
  return given == (in->type.bits < in->from.bits ? Q_ROUND : 0);
}

static bool fits(const struct opcode *op, const struct instruction *in) {
  if (in->qualifiers & ~op->qualifiers) return false;
  if (in->type.kind ? !strchr(op->kinds, in->type.kind) : *op->kinds) return false;
  if (op->spread != CONVERSION) return !in->from.kind;
  return in->from.kind && strchr(op->kinds, in->from.kind) && rounds_properly(in);
}

static const struct opcode *find_opcode(struct instruction *in, struct token mnemonic) {
  static const struct opcode *const tables[] = {machine_opcodes, integer_opcodes, real_opcodes};
  char name[64] = "";
  if (mnemonic.length >= (int)sizeof name) return NULL;
  for (int start = 0, end = 1; end <= mnemonic.length; end++) {
    if (end < mnemonic.length && mnemonic.text[end] != '.') continue;
    struct token part = {mnemonic.text + start, end - start, 0};
    if (!take_suffix(in, part)) strncat(name, part.text, (size_t)part.length);
    start = end;
  }
  for (size_t i = 0; i < COUNT(tables); i++)
    for (const struct opcode *op = tables[i]; op->name; op++)
      if (strcmp(op->name, name) == 0 && fits(op, in)) return op;
  return NULL;
}

// What an operand must be.
struct shape {
  struct type type;
  bool or_wider, stored;
};

static struct shape shape_of(const struct instruction *in, char letter) {
  switch (letter) {
  case 't': return (struct shape){in->type, false, false};
  case 'w': return (struct shape){{in->type.kind, (uint8_t)(2 * in->type.bits)}, false, false};
  case 'p': return (struct shape){{'p', 1}, false, false};
  case 'a': return (struct shape){{'u', 64}, false, false};
  case 'F': return (struct shape){in->from, true, false};
  case 'T':
  case 'v': return (struct shape){in->type, true, in->action == STORE};
  default: return (struct shape){{'u', 32}, false, false};
  }
}

static void check_register(struct parser *p, const struct symbol *symbol, struct shape shape) {
  if (symbol->kind != REGISTER) reject(p, "'%.*s' is not a register", TOKEN(symbol->name));
  if (symbol->bits < shape.type.bits || (symbol->bits > shape.type.bits && !shape.or_wider))
    reject(p, "a register of %u bits stands where %u are needed", symbol->bits, shape.type.bits);
}

static uint32_t parse_result(struct parser *p, struct instruction *in, struct shape shape) {
  if (accept(p, "_")) return SINK_SLOT;
  struct symbol symbol = use_symbol(p);
  check_register(p, &symbol, shape);
  in->mask = low_bits(symbol.bits);
  return symbol.index;
}

static uint32_t parse_source(struct parser *p, struct shape shape) {
  if (at_number(p)) return constant_slot(p, literal(p, shape.type));
  if (accept(p, "WARP_SZ")) return constant_slot(p, WARP_SIZE);
  struct symbol symbol = use_symbol(p);
  if (symbol.kind != REGISTER) return address_slot(p, &symbol, parse_offset(p));
  check_register(p, &symbol, shape);
  if (shape.stored && symbol.bits >= 32 && symbol.bits > shape.type.bits && p->module->is_wefts)
    reject(p, "a store of %u bits from a register of %u, which ptxas 13.0 may turn into a conversion", shape.type.bits, symbol.bits);
  return symbol.index;
}

// Reads {a, b} or {a, b, c, d} after its brace, and returns the length.
static unsigned parse_elements(struct parser *p, struct instruction *in, struct shape shape, bool written) {
  unsigned count = 0;
  do {
    if (count == COUNT(in->source)) reject(p, "a vector has too many elements");
    in->source[count++] = written ? parse_result(p, in, shape)
                          : accept(p, "_") ? add_slot(p, (struct value){UINT64_MAX, UINT64_MAX})
                                           : parse_source(p, shape);
  } while (accept(p, ","));
  expect(p, "}");
  return count;
}

static void parse_vector(struct parser *p, struct instruction *in, struct shape shape, bool written) {
  unsigned count = 1;
  if (accept(p, "{")) count = parse_elements(p, in, shape, written);
  else in->source[0] = written ? parse_result(p, in, shape) : parse_source(p, shape);
  if (count != in->count) reject(p, "expected %u elements, found %u", in->count, count);
}

static void parse_memory(struct parser *p, struct instruction *in) {
  expect(p, "[");
  if (at_number(p)) {
    in->offset = (int64_t)literal(p, (struct type){'u', 64});
  } else {
    struct symbol symbol = use_symbol(p);
    in->address = symbol.kind == REGISTER ? symbol.index : address_slot(p, &symbol, 0);
    in->offset = (int64_t)parse_offset(p);
    if (symbol.kind == VARIABLE && in->space == GENERIC) in->space = symbol.space;
    if (symbol.kind == VARIABLE && in->space != symbol.space)
      reject(p, "%.*s is in another state space", TOKEN(symbol.name));
  }
  expect(p, "]");
}

static void parse_operands(struct parser *p, struct instruction *in) {
  const char *letters = in->opcode->operands;
  unsigned sources = 0;
  for (const char *letter = letters; *letter; letter++) {
    if (*letter == '=') continue;
    if (letter != letters) expect(p, ",");
    struct shape shape = shape_of(in, *letter);
    bool written = letter[1] == '=';
    if (*letter == 'v') parse_vector(p, in, shape, written);
    else if (*letter == 'm') parse_memory(p, in);
    else if (*letter == 'l') in->target = label_number(p, identifier(p));
    else if (*letter == 'k') in->lanes = parse_source(p, shape);
    else if (written) in->result = parse_result(p, in, shape);
    else in->source[sources++] = parse_source(p, shape);
    if (*letter == 'q' && accept(p, "|")) in->second_result = parse_result(p, in, shape_of(in, 'p'));
  }
}

// Reads the parts of a value that mov packs or unpacks, after their brace.
static void parse_parts(struct parser *p, struct instruction *in, enum action action) {
  in->action = action;
  in->count = 1;
  for (const char *c = p->token.text; *c && *c != '}' && in->count <= 4; c++) in->count += *c == ',';
  if ((in->count != 2 && in->count != 4) || in->type.bits < 8 * in->count) reject(p, "cannot split the value that way");
  parse_elements(p, in, (struct shape){{'b', in->type.bits / in->count}, false, false}, action == UNPACK);
}

static bool parse_special(struct parser *p, struct instruction *in) {
  for (size_t i = 0; i < COUNT(special_registers); i++) {
    if (!accept(p, special_registers[i].name)) continue;
    in->action = SPECIAL;
    in->mode = special_registers[i].which;
    return true;
  }
  return false;
}

static void parse_move(struct parser *p, struct instruction *in) {
  struct shape whole = shape_of(in, 't');
  if (accept(p, "{")) {
    parse_parts(p, in, UNPACK);
    expect(p, ",");
    in->address = parse_source(p, whole);
    return;
  }
  in->result = parse_result(p, in, whole);
  expect(p, ",");
  if (accept(p, "{")) parse_parts(p, in, PACK);
  else if (!parse_special(p, in)) in->source[0] = parse_source(p, whole);
}

static struct span parse_argument(struct parser *p) {
  struct symbol symbol = use_symbol(p);
  if (symbol.space != PARAM) reject(p, "'%.*s' is not a .param variable", TOKEN(symbol.name));
  return (struct span){(uint32_t)(symbol.address & low_bits(OBJECT_BITS)), (uint32_t)symbol.size};
}

static void parse_call(struct parser *p, struct instruction *in) {
  in->call = zeroed(sizeof *in->call);
  if (accept(p, "(")) {
    in->call->result = parse_argument(p);
    expect(p, ")");
    expect(p, ",");
  }
  in->address = parse_source(p, shape_of(in, 'a'));
  if (!accept(p, ",")) return;
  if (accept(p, "(")) {
    while (!accept(p, ")")) {
      if (in->call->parameters.count) expect(p, ",");
      APPEND(in->call->parameters, parse_argument(p));
    }
    if (!accept(p, ",")) return;
  }
  identifier(p); // a prototype; the call is checked against the callee itself
}

void parse_instruction(struct parser *p, struct instruction in, struct token mnemonic) {
  in.line = mnemonic.line;
  in.count = 1;
  in.result = in.second_result = SINK_SLOT;
  in.opcode = find_opcode(&in, mnemonic);
  if (!in.opcode) {
    p->token.line = mnemonic.line;
    reject(p, "unknown instruction '%.*s'", TOKEN(mnemonic));
  }
  in.action = in.rounding == NEAREST ? in.opcode->action : COMPUTE_ROUNDED;
  in.mode = (uint8_t)in.opcode->mode;
  in.compute = in.opcode->compute;
  in.mask = low_bits(in.type.bits);
  if (in.action == CALL) parse_call(p, &in);
  else if (strcmp(in.opcode->name, "mov") == 0) parse_move(p, &in);
  else parse_operands(p, &in);
  expect(p, ";");
  APPEND(p->function->code, in);
}
