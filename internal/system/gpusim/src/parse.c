// The structure of a PTX module: its header, functions, scopes and labels.
#include "parser.h"

static void skip_line(struct parser *p) {
  for (uint32_t line = p->token.line; p->token.length && p->token.line == line;) advance(p);
}

static void skip_through(struct parser *p, const char *last) {
  while (!is(advance(p), last)) {}
}

static void parse_branch_table(struct parser *p) {
  struct function *f = p->function;
  uint32_t table = f->code.count;
  APPEND(f->code, (struct instruction){.action = BRANCH_TABLE});
  do {
    APPEND(f->code, (struct instruction){.action = BRANCH, .target = label_number(p, identifier(p))});
    f->code.at[table].target++;
  } while (accept(p, ","));
  expect(p, ";");
}

static void place_label(struct parser *p, struct token name) {
  uint32_t number = label_number(p, name);
  if (p->labels.at[number].placed) reject(p, "the label %.*s is defined twice", TOKEN(name));
  p->labels.at[number] = (struct label){name, true, p->function->code.count};
  if (accept(p, ".branchtargets")) parse_branch_table(p);
  else if (accept(p, ".callprototype")) skip_through(p, ";");
}

static void resolve_labels(struct parser *p) {
  struct function *f = p->function;
  for (struct instruction *in = f->code.at; in < f->code.at + f->code.count; in++) {
    if (in->action != BRANCH && in->action != BRANCH_INDEXED) continue;
    struct label label = p->labels.at[in->target];
    if (!label.placed || (in->action == BRANCH_INDEXED && f->code.at[label.position].action != BRANCH_TABLE)) {
      p->token.line = label.name.line;
      reject(p, "%.*s is not a %s", TOKEN(label.name), in->action == BRANCH ? "label" : "table of branches");
    }
    in->target = label.position;
  }
}

static void parse_guarded(struct parser *p) {
  bool negated = accept(p, "!");
  struct symbol guard = use_symbol(p);
  if (guard.bits != 1) reject(p, "a guard must be a predicate");
  parse_instruction(p, (struct instruction){.guard = guard.index, .negated = negated}, advance(p));
}

static bool parse_declaration(struct parser *p) {
  if (accept(p, ".reg")) parse_registers(p);
  else if (accept(p, ".local")) parse_frame_variable(p, LOCAL);
  else if (accept(p, ".param")) parse_frame_variable(p, PARAM);
  else if (accept(p, ".shared")) parse_module_variable(p, SHARED, false);
  else if (accept(p, ".pragma")) advance(p);
  else return false;
  expect(p, ";");
  return true;
}

static void parse_statement(struct parser *p) {
  if (is(p->token, ".loc")) {
    skip_line(p);
  } else if (accept(p, "@")) {
    parse_guarded(p);
  } else if (!parse_declaration(p)) {
    struct token word = advance(p);
    if (accept(p, ":")) place_label(p, word);
    else parse_instruction(p, (struct instruction){.guard = ZERO_SLOT}, word);
  }
}

// Reads a scope up to its closing brace, and returns that brace's line.
static uint32_t parse_scope(struct parser *p) {
  uint32_t symbols = p->symbols.count, param_top = p->param_top;
  while (!is(p->token, "}")) {
    if (accept(p, "{")) parse_scope(p);
    else parse_statement(p);
  }
  p->symbols.count = symbols;
  p->param_top = param_top;
  return advance(p).line;
}

static void parse_body(struct parser *p) {
  struct function *f = p->function;
  p->labels.count = p->constants.count = 0;
  while (f->slots.count <= CARRY_SLOT) add_slot(p, (struct value){0, 0});
  expect(p, "{");
  uint32_t last_line = parse_scope(p);
  APPEND(f->code, (struct instruction){.action = RETURN, .line = last_line});
  resolve_labels(p);
  f->has_body = true;
}

static struct span parse_parameter(struct parser *p) {
  expect(p, ".param");
  return parse_frame_variable(p, PARAM);
}

static struct dimensions parse_dimensions(struct parser *p) {
  struct dimensions d = {{1, 1, 1}};
  for (unsigned i = 0; i == 0 || (i < 3 && accept(p, ",")); i++) d.along[i] = (uint32_t)natural(p, MAX_BLOCK_THREADS);
  return d;
}

static void parse_heading(struct parser *p, struct token *name) {
  struct function *f = p->function;
  if (!f->is_kernel && accept(p, "(")) {
    f->signature.result = parse_parameter(p);
    expect(p, ")");
  }
  *name = identifier(p);
  f->name = strndup(name->text, (size_t)name->length);
  for (bool open = accept(p, "("); open && !accept(p, ")");) {
    if (f->signature.parameters.count) expect(p, ",");
    APPEND(f->signature.parameters, parse_parameter(p));
  }
  if (f->is_kernel && p->param_top > MAX_PARAM_BYTES) reject(p, "the parameters take over %d bytes", MAX_PARAM_BYTES);
  for (;;) {
    if (accept(p, ".maxntid")) f->max_block = parse_dimensions(p);
    else if (accept(p, ".reqntid")) f->required_block = parse_dimensions(p);
    else if (accept(p, ".minnctapersm") || accept(p, ".maxnreg")) natural(p, UINT32_MAX);
    else if (!accept(p, ".noreturn")) return;
  }
}

// Returns the function's number. A new name is declared below the symbols from first on, to outlive them.
static uint32_t declare_function(struct parser *p, struct token name, uint32_t *first) {
  const struct symbol *known = find_symbol(p, name);
  if (known && known->kind == FUNCTION) return known->index;
  uint32_t index = p->module->functions.count;
  APPEND(p->module->functions, p->function);
  struct symbol symbol = {.name = name, .kind = FUNCTION, .index = index, .address = function_address(index)};
  declare(p, symbol);
  p->symbols.at[p->symbols.count - 1] = p->symbols.at[*first];
  p->symbols.at[(*first)++] = symbol;
  return index;
}

static void parse_function(struct parser *p, bool is_kernel) {
  struct function *f = p->function = zeroed(sizeof *f);
  f->module = p->module;
  f->is_kernel = is_kernel;
  p->param_top = 0;
  uint32_t outer_symbols = p->symbols.count;
  struct token name;
  parse_heading(p, &name);
  uint32_t index = declare_function(p, name, &outer_symbols);
  if (!accept(p, ";")) {
    if (p->module->functions.at[index]->has_body) reject(p, "it is defined twice");
    p->module->functions.at[index] = f;
    parse_body(p);
  }
  p->symbols.count = outer_symbols;
  p->function = NULL;
}

static void parse_header(struct parser *p) {
  expect(p, ".version");
  advance(p);
  expect(p, ".target");
  if (strncmp(p->token.text, "sm_", 3) != 0 || strtol(p->token.text + 3, NULL, 10) > ARCHITECTURE)
    reject(p, "the device is sm_%d and cannot run '%.*s'", ARCHITECTURE, TOKEN(p->token));
  do advance(p);
  while (accept(p, ","));
  expect(p, ".address_size");
  expect(p, "64");
}

static void parse_definition(struct parser *p) {
  bool is_extern = accept(p, ".extern");
  (void)(accept(p, ".visible") || accept(p, ".weak") || accept(p, ".common"));
  if (is(p->token, ".entry") || is(p->token, ".func")) {
    parse_function(p, is(advance(p), ".entry"));
    return;
  }
  if (accept(p, ".global")) parse_module_variable(p, GLOBAL, is_extern);
  else if (accept(p, ".const")) parse_module_variable(p, CONSTANT, is_extern);
  else if (accept(p, ".shared")) parse_module_variable(p, SHARED, is_extern);
  else reject(p, "unknown directive '%.*s'", TOKEN(p->token));
  expect(p, ";");
}

// Adds up the shared variables that f reaches and that are not yet seen.
static uint64_t shared_bytes(const struct function *f, bool *seen_functions, bool *seen_shared) {
  const struct module *module = f->module;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < f->shared_used.count; i++) {
    uint32_t object = f->shared_used.at[i];
    if (!seen_shared[object]) bytes += module->shared.at[object].region.size;
    seen_shared[object] = true;
  }
  for (uint32_t i = 0; i < f->functions_used.count; i++) {
    uint32_t index = f->functions_used.at[i];
    if (seen_functions[index]) continue;
    seen_functions[index] = true;
    bytes += shared_bytes(module->functions.at[index], seen_functions, seen_shared);
  }
  return bytes;
}

static void link_function(struct parser *p, struct function *f) {
  if (f->use_line && !f->has_body) {
    p->token.line = f->use_line;
    reject(p, "%s is not defined in the module", f->name);
  }
  if (!f->is_kernel || !f->has_body) return;
  bool *seen = zeroed(p->module->functions.count + p->module->shared.count);
  f->shared_bytes = shared_bytes(f, seen, seen + p->module->functions.count);
  free(seen);
  p->token.line = f->code.at[0].line;
  if (f->shared_bytes > MAX_SHARED_BYTES)
    reject(p, "kernel %s needs over %d bytes of shared memory", f->name, MAX_SHARED_BYTES);
}

static void add_dynamic_shared(struct module *module) {
  static uint8_t data[MAX_SHARED_BYTES], undefined[MAX_SHARED_BYTES];
  struct region dynamic = {.base = DYNAMIC_SHARED << OBJECT_BITS,
                           .data = data,
                           .undefined = undefined,
                           .name = "dynamic shared memory",
                           .space = SHARED};
  APPEND(module->shared, (struct shared_variable){.block = 0}); // NULL_SHARED
  APPEND(module->shared, (struct shared_variable){.region = dynamic});
}

static void parse_text(struct parser *p) {
  advance(p);
  parse_header(p);
  while (p->token.length) {
    if (is(p->token, ".file")) skip_line(p);
    else if (is(p->token, ".section")) skip_through(p, "}");
    else parse_definition(p);
  }
  for (uint32_t i = 0; i < p->module->functions.count; i++) link_function(p, p->module->functions.at[i]);
  p->result = CUDA_SUCCESS;
}

CUresult parse_module(struct module *module, const char *text) {
  struct parser *p = zeroed(sizeof *p);
  *p = (struct parser){.rest = text, .token.line = 1, .module = module, .result = CUDA_ERROR_INVALID_PTX};
  add_dynamic_shared(module);
  if (!setjmp(p->abandon)) parse_text(p);
  CUresult result = p->result;
  free(p->symbols.at);
  free(p->labels.at);
  free(p->constants.at);
  free(p);
  return result;
}
