// What the parts of the PTX reader share.
#pragma once

#include <setjmp.h>

#include "program.h"

// A word keeps its dots, so a mnemonic with its suffixes is one token. The last token is empty.
struct token {
  const char *text;
  int length;
  uint32_t line;
};

#define TOKEN(token) (token).length, (token).text // for %.*s

struct symbol {
  struct token name;
  enum { REGISTER, VARIABLE, FUNCTION } kind;
  uint32_t count;  // of the registers in name<count>; 0 for a single one
  uint32_t index;  // the first register's slot, or the function's number
  unsigned bits;   // of a register
  enum space space;
  uint64_t address, size;
};

struct label {
  struct token name;
  bool placed;
  uint32_t position;
};

struct parser {
  const char *rest;
  struct token token;
  struct module *module;
  struct function *function; // that is being read
  uint32_t param_top;        // the end of the .param variables in scope
  uint64_t constant_bytes;
  LIST(struct symbol) symbols; // those in scope, the innermost last
  LIST(struct label) labels;
  LIST(uint32_t) constants; // slots
  jmp_buf abandon;
  CUresult result;
};

// token.c
PRINTF(2) _Noreturn void reject(struct parser *p, const char *format, ...);
struct token advance(struct parser *p);
bool is(struct token token, const char *text);
bool same(struct token a, struct token b);
bool accept(struct parser *p, const char *text);
void expect(struct parser *p, const char *text);
struct token identifier(struct parser *p);
bool at_number(const struct parser *p);
uint64_t literal(struct parser *p, struct type type);
uint64_t natural(struct parser *p, uint64_t limit);
uint64_t parse_offset(struct parser *p); // +n, -n or nothing
bool type_named(struct token suffix, struct type *type);

// symbol.c
void declare(struct parser *p, struct symbol symbol);
struct symbol *find_symbol(struct parser *p, struct token name);
struct symbol use_symbol(struct parser *p); // reads a name; for a register, index is that register's slot
uint32_t add_slot(struct parser *p, struct value value);
uint32_t constant_slot(struct parser *p, uint64_t bits);
uint32_t address_slot(struct parser *p, const struct symbol *symbol, uint64_t offset);
uint32_t label_number(struct parser *p, struct token name);

// variable.c: each begins after the state space.
void parse_registers(struct parser *p);
struct span parse_frame_variable(struct parser *p, enum space space);
void parse_module_variable(struct parser *p, enum space space, bool is_extern);

// decode.c
void parse_instruction(struct parser *p, struct instruction in, struct token mnemonic);
