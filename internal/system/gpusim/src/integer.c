// Instructions on integers, bits and predicates. The interpreter cuts each result to its register.
#include "program.h"

static bool is_signed(const struct instruction *in) { return in->type.kind == 's'; }

// Widens an operand as the instruction's type says.
static uint64_t wide(const struct instruction *in, uint64_t a) {
  return is_signed(in) ? (uint64_t)sign_extend(a, in->type.bits) : a;
}

static bool less(const struct instruction *in, uint64_t a, uint64_t b) {
  return is_signed(in) ? (int64_t)wide(in, a) < (int64_t)wide(in, b) : a < b;
}

static uint64_t at_most(uint64_t a, uint64_t limit) { return a < limit ? a : limit; }

OPERATION(move) { return a; }
OPERATION(choose) { return c ? a : b; }
OPERATION(add) { return a + b; }
OPERATION(subtract) { return a - b; }
OPERATION(negate) { return -a; }
OPERATION(absolute) { return less(in, a, 0) ? -a : a; }
OPERATION(minimum) { return less(in, a, b) ? a : b; }
OPERATION(maximum) { return less(in, a, b) ? b : a; }
OPERATION(compare) { return (in->mode & (a == b ? EQUAL : less(in, a, b) ? LESS : GREATER)) != 0; }
OPERATION(multiply_low) { return a * b + c; }
OPERATION(multiply_wide) { return wide(in, a) * wide(in, b) + c; }

OPERATION(multiply_high) {
  if (is_signed(in)) return (uint64_t)((__int128)(int64_t)wide(in, a) * (int64_t)wide(in, b) >> in->type.bits) + c;
  return (uint64_t)((unsigned __int128)a * b >> in->type.bits) + c;
}

// No division traps on a GPU. PTX leaves the result of a division by zero open.
OPERATION(divide) {
  if (!b) return UINT64_MAX;
  if (!is_signed(in)) return a / b;
  return wide(in, b) == UINT64_MAX ? -a : (uint64_t)((int64_t)wide(in, a) / (int64_t)wide(in, b));
}

OPERATION(modulo) { return b ? a - b * divide(in, a, b, 0, 0) : UINT64_MAX; }

OPERATION(bit_and) { return a & b; }
OPERATION(bit_or) { return a | b; }
OPERATION(bit_xor) { return a ^ b; }
OPERATION(bit_not) { return ~a; }
OPERATION(shift_left) { return b < 64 ? a << b : 0; }

OPERATION(shift_right) {
  if (is_signed(in)) return (uint64_t)((int64_t)wide(in, a) >> at_most(b, 63));
  return b < 64 ? a >> b : 0;
}

enum { WRAP, CLAMP };

static uint64_t amount(const struct instruction *in, uint64_t n) { return in->mode == CLAMP ? at_most(n, 32) : n & 31; }

OPERATION(funnel_left) { return (b << 32 | a) << amount(in, c) >> 32; }
OPERATION(funnel_right) { return (b << 32 | a) >> amount(in, c); }
OPERATION(population) { return (uint64_t)__builtin_popcountll(a); }
OPERATION(leading_zeros) { return a ? (uint64_t)(__builtin_clzll(a) - (64 - in->type.bits)) : in->type.bits; }
OPERATION(reverse) { return __builtin_bitreverse64(a) >> (64 - in->type.bits); }

OPERATION(extend) {
  unsigned bits = (unsigned)amount(in, b);
  return bits && is_signed(in) ? (uint64_t)sign_extend(a, bits) : a & low_bits(bits);
}

OPERATION(extract_field) {
  unsigned length = (unsigned)at_most(c & 0xff, 64);
  uint64_t field = shift_right(in, a, b & 0xff, 0, 0) & low_bits(length);
  return length && is_signed(in) ? (uint64_t)sign_extend(field, length) : field;
}

OPERATION(insert_field) {
  uint64_t field = shift_left(in, low_bits(d & 0xff), c & 0xff, 0, 0);
  return (b & ~field) | (shift_left(in, a, c & 0xff, 0, 0) & field);
}

// Each nibble of c picks a byte of b:a, or with its high bit that byte's sign.
OPERATION(permute) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; i++, c >>= 4) {
    uint64_t byte = (b << 32 | a) >> 8 * (c & 7) & 0xff;
    result |= (c & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

// In atomics, a is what memory holds.
OPERATION(exchange) { return (void)a, b; }
OPERATION(compare_and_swap) { return a == b ? c : a; }
OPERATION(increment) { return a >= b ? 0 : a + 1; }
OPERATION(decrement) { return a == 0 || a > b ? b : a - 1; }

#define BY(function, rule) .compute = function, .spread = rule
#define CARRYING(name, product, carries) {name, "us", "t=ttt", .compute = product, .mode = carries, .action = CARRY}
#define COMPARISON(name, kinds, relation, rule) {"setp." name, kinds, "p=tt", BY(compare, rule), .mode = relation}

const struct opcode integer_opcodes[] = {
    {"mov", "pbusf", "t=t", BY(move, MOVE_ONE)},
    {"selp", "busf", "t=ttp", BY(choose, MOVE_TWO)},
    {"add", "us", "t=tt", BY(add, TO_HIGHER)},
    {"sub", "us", "t=tt", BY(subtract, TO_HIGHER)},
    {"neg", "s", "t=t", BY(negate, TO_HIGHER)},
    {"abs", "s", "t=t", BY(absolute, TO_ALL)},
    {"min", "us", "t=tt", BY(minimum, TO_ALL)},
    {"max", "us", "t=tt", BY(maximum, TO_ALL)},
    {"mul.lo", "us", "t=tt", BY(multiply_low, PRODUCT)},
    {"mul.hi", "us", "t=tt", BY(multiply_high, TO_ALL)},
    {"mul.wide", "us", "w=tt", BY(multiply_wide, PRODUCT)},
    {"mad.lo", "us", "t=ttt", BY(multiply_low, TO_HIGHER)},
    {"mad.hi", "us", "t=ttt", BY(multiply_high, TO_ALL)},
    {"mad.wide", "us", "w=ttw", BY(multiply_wide, TO_HIGHER)},
    CARRYING("mad.lo.cc", multiply_low, CARRY_OUT),
    CARRYING("mad.hi.cc", multiply_high, CARRY_OUT),
    CARRYING("madc.lo", multiply_low, CARRY_IN),
    CARRYING("madc.hi", multiply_high, CARRY_IN),
    CARRYING("madc.lo.cc", multiply_low, CARRY_IN | CARRY_OUT),
    CARRYING("madc.hi.cc", multiply_high, CARRY_IN | CARRY_OUT),
    {"div", "us", "t=tt", BY(divide, TO_ALL)},
    {"rem", "us", "t=tt", BY(modulo, TO_ALL)},
    {"and", "pb", "t=tt", BY(bit_and, BIT_AND)},
    {"or", "pb", "t=tt", BY(bit_or, BIT_OR)},
    {"xor", "pb", "t=tt", BY(bit_xor, BITWISE)},
    {"not", "pb", "t=t", BY(bit_not, BITWISE)},
    {"shl", "b", "t=tu", BY(shift_left, MOVE_ONE)},
    {"shr", "bus", "t=tu", BY(shift_right, MOVE_ONE)},
    {"shf.l.wrap", "b", "u=uuu", BY(funnel_left, MOVE_TWO), .mode = WRAP},
    {"shf.l.clamp", "b", "u=uuu", BY(funnel_left, MOVE_TWO), .mode = CLAMP},
    {"shf.r.wrap", "b", "u=uuu", BY(funnel_right, MOVE_TWO), .mode = WRAP},
    {"shf.r.clamp", "b", "u=uuu", BY(funnel_right, MOVE_TWO), .mode = CLAMP},
    {"szext.wrap", "us", "u=uu", BY(extend, MOVE_ONE), .mode = WRAP},
    {"szext.clamp", "us", "u=uu", BY(extend, MOVE_ONE), .mode = CLAMP},
    {"popc", "b", "u=t", BY(population, TO_ALL)},
    {"clz", "b", "u=t", BY(leading_zeros, TO_ALL)},
    {"brev", "b", "t=t", BY(reverse, MOVE_ONE)},
    {"bfe", "us", "t=tuu", BY(extract_field, MOVE_ONE)},
    {"bfi", "b", "t=ttuu", BY(insert_field, MOVE_TWO)},
    {"prmt", "b", "u=uuu", BY(permute, MOVE_TWO)},
    COMPARISON("eq", "bus", EQUAL, EQUALITY),
    COMPARISON("ne", "bus", LESS | GREATER, EQUALITY),
    COMPARISON("lt", "us", LESS, TO_ALL),
    COMPARISON("le", "us", LESS | EQUAL, TO_ALL),
    COMPARISON("gt", "us", GREATER, TO_ALL),
    COMPARISON("ge", "us", GREATER | EQUAL, TO_ALL),
    COMPARISON("lo", "u", LESS, TO_ALL),
    COMPARISON("ls", "u", LESS | EQUAL, TO_ALL),
    COMPARISON("hi", "u", GREATER, TO_ALL),
    COMPARISON("hs", "u", GREATER | EQUAL, TO_ALL),
    REDUCTION("add", "us", add),
    REDUCTION("min", "us", minimum),
    REDUCTION("max", "us", maximum),
    REDUCTION("and", "b", bit_and),
    REDUCTION("or", "b", bit_or),
    REDUCTION("xor", "b", bit_xor),
    REDUCTION("inc", "u", increment),
    REDUCTION("dec", "u", decrement),
    {"atom.exch", "b", "t=mt", ATOMICALLY(exchange), .spread = MOVE_TWO},
    {"atom.cas", "b", "t=mtt", ATOMICALLY(compare_and_swap)},
    {.name = NULL},
};
