// Names, and the slots that stand for them.
#include <ctype.h>

#include "parser.h"

void declare(struct parser *p, struct symbol symbol) { APPEND(p->symbols, symbol); }

// Returns which of the symbol's registers name is, 0 if it is the symbol itself, or else -1.
static int64_t member(const struct symbol *symbol, struct token name) {
  if (!symbol->count) return same(symbol->name, name) ? 0 : -1;
  int stem = symbol->name.length;
  if (name.length <= stem || memcmp(name.text, symbol->name.text, (size_t)stem) != 0) return -1;
  int64_t number = 0;
  for (int i = stem; i < name.length; i++) {
    number = 10 * number + name.text[i] - '0';
    if (!isdigit((unsigned char)name.text[i]) || number >= symbol->count) return -1;
  }
  return number;
}

struct symbol *find_symbol(struct parser *p, struct token name) {
  for (uint32_t i = p->symbols.count; i-- > 0;)
    if (member(&p->symbols.at[i], name) >= 0) return &p->symbols.at[i];
  return NULL;
}

struct symbol use_symbol(struct parser *p) {
  const struct symbol *found = find_symbol(p, p->token);
  if (!found) reject(p, "'%.*s' is not declared", TOKEN(p->token));
  struct symbol symbol = *found;
  symbol.index += (uint32_t)member(found, p->token);
  if (symbol.kind == FUNCTION) p->module->functions.at[symbol.index]->use_line = p->token.line;
  advance(p);
  return symbol;
}

uint32_t add_slot(struct parser *p, struct value value) {
  APPEND(p->function->slots, value);
  return p->function->slots.count - 1;
}

uint32_t constant_slot(struct parser *p, uint64_t bits) {
  for (uint32_t i = 0; i < p->constants.count; i++)
    if (p->function->slots.at[p->constants.at[i]].bits == bits) return p->constants.at[i];
  uint32_t slot = add_slot(p, (struct value){bits, 0});
  APPEND(p->constants, slot);
  return slot;
}

uint32_t address_slot(struct parser *p, const struct symbol *symbol, uint64_t offset) {
  struct function *f = p->function;
  uint64_t address = symbol->address + offset;
  if (symbol->kind == FUNCTION) APPEND(f->functions_used, symbol->index);
  if (symbol->space == SHARED) APPEND(f->shared_used, (uint32_t)(symbol->address >> OBJECT_BITS));
  if (symbol->space != LOCAL && symbol->space != PARAM) return constant_slot(p, address);
  for (uint32_t i = 0; i < f->frame_addresses.count; i++)
    if (f->slots.at[f->frame_addresses.at[i]].bits == address) return f->frame_addresses.at[i];
  uint32_t slot = add_slot(p, (struct value){address, 0});
  APPEND(f->frame_addresses, slot);
  return slot;
}

uint32_t label_number(struct parser *p, struct token name) {
  for (uint32_t i = p->labels.count; i-- > 0;)
    if (same(p->labels.at[i].name, name)) return i;
  APPEND(p->labels, (struct label){.name = name});
  return p->labels.count - 1;
}
