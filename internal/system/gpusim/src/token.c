// Tokens and literals.
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "parser.h"

void reject(struct parser *p, const char *format, ...) {
  char what[512];
  va_list args;
  va_start(args, format);
  vsnprintf(what, sizeof what, format, args);
  va_end(args);
  const struct function *f = p->function;
  if (!f || !f->name) finding(p->result, "PTX line %u: %s", p->token.line, what);
  else finding(p->result, "%s %s, PTX line %u: %s", f->is_kernel ? "kernel" : "function", f->name, p->token.line, what);
  longjmp(p->abandon, 1);
}

static bool in_word(char c) { return isalnum((unsigned char)c) || (c && strchr("_$%.", c)); }

static const char *skip_blanks(struct parser *p, const char *at) {
  for (;;) {
    const char *end = at + 1;
    if (at[0] == '/' && at[1] == '/') {
      end = at + strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      if (!(end = strstr(at + 2, "*/"))) reject(p, "a comment does not end");
      end += 2;
    } else if (!isspace((unsigned char)*at)) {
      return at;
    }
    while (at < end) p->token.line += *at++ == '\n';
  }
}

struct token advance(struct parser *p) {
  struct token previous = p->token;
  if (previous.text && !previous.length) reject(p, "the text ends too soon");
  const char *start = skip_blanks(p, p->rest), *end = start;
  if (*start == '"') end += 1 + strcspn(start + 1, "\"\n");
  if (in_word(*start))
    while (in_word(*end)) end++;
  else if (*end && *end != '\n')
    end++;
  p->token.text = start;
  p->token.length = (int)(end - start);
  p->rest = end;
  return previous;
}

bool same(struct token a, struct token b) { return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0; }

bool is(struct token token, const char *text) { return same(token, (struct token){text, (int)strlen(text), 0}); }

bool accept(struct parser *p, const char *text) {
  if (!is(p->token, text)) return false;
  advance(p);
  return true;
}

void expect(struct parser *p, const char *text) {
  if (!accept(p, text)) reject(p, "expected '%s', found '%.*s'", text, TOKEN(p->token));
}

struct token identifier(struct parser *p) {
  if (!in_word(*p->token.text) || at_number(p) || memchr(p->token.text, '.', (size_t)p->token.length))
    reject(p, "'%.*s' is not a name", TOKEN(p->token));
  return advance(p);
}

bool at_number(const struct parser *p) { return isdigit((unsigned char)*p->token.text) || is(p->token, "-"); }

static uint64_t digits(struct parser *p, int skip, int base) {
  char *end;
  errno = 0;
  uint64_t value = strtoull(p->token.text + skip, &end, base);
  if (!isdigit((unsigned char)*p->token.text) || errno || end + (*end == 'U') != p->rest)
    reject(p, "cannot read '%.*s' as a number", TOKEN(p->token));
  advance(p);
  return value;
}

uint64_t natural(struct parser *p, uint64_t limit) {
  uint64_t value = digits(p, 0, 0);
  if (value > limit) reject(p, "%llu is more than %llu", (unsigned long long)value, (unsigned long long)limit);
  return value;
}

uint64_t literal(struct parser *p, struct type type) {
  int mark = p->token.length > 2 && *p->token.text == '0' ? tolower((unsigned char)p->token.text[1]) : 0;
  unsigned real_bits = mark == 'f' ? 32 : mark == 'd' ? 64 : 0;
  if (real_bits ? real_bits != type.bits || p->token.length != 2 + type.bits / 4 : type.kind == 'f')
    reject(p, "'%.*s' is no literal of type .%c%u; write floats as 0fXXXXXXXX or 0dXXXXXXXXXXXXXXXX", TOKEN(p->token),
           type.kind, type.bits);
  if (real_bits) return digits(p, 2, 16);
  uint64_t value = accept(p, "-") ? -digits(p, 0, 0) : digits(p, 0, 0);
  return type.kind == 'p' ? value != 0 : value & low_bits(type.bits);
}

uint64_t parse_offset(struct parser *p) {
  return accept(p, "+") || is(p->token, "-") ? literal(p, (struct type){'s', 64}) : 0;
}

bool type_named(struct token suffix, struct type *type) {
  static const char *const names[] = {".pred", ".b8", ".b16", ".b32", ".b64", ".u8",  ".u16", ".u32",
                                      ".u64",  ".s8", ".s16", ".s32", ".s64", ".f32", ".f64"};
  for (size_t i = 0; i < COUNT(names); i++) {
    if (!is(suffix, names[i])) continue;
    *type = (struct type){names[i][1], (uint8_t)(i == 0 ? 1 : atoi(names[i] + 2))};
    return true;
  }
  return false;
}
