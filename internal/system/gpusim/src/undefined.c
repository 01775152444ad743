// Follows uninitialised data through computations, bit by bit.
//
// Reading it is no mistake: compilers copy padding, set one bit-field of a fresh word, and compute
// values that a selp then drops. So each bit of a register or of memory has a second bit that says
// whether it is undefined, and only a use is reported: in a guard, in an address, or as a computed
// result that is stored to global memory.
//
// The value of an undefined bit is free to say which kind it is: 1 if it has only been moved, as
// padding is, and 0 if it came out of a computation.
#include "program.h"

static struct value computed(uint64_t bits, uint64_t undefined) { return (struct value){bits & ~undefined, undefined}; }

// The first operands are moved about as the others say, so their undefined bits move the same way.
static struct value moved(const struct instruction *in, const struct value v[4], uint64_t bits, unsigned data) {
  uint64_t operands[4];
  for (unsigned i = 0; i < 4; i++) {
    if (i >= data && v[i].undefined) return computed(bits, UINT64_MAX);
    operands[i] = i < data ? v[i].undefined : v[i].bits;
  }
  return (struct value){bits, in->compute(in, operands[0], operands[1], operands[2], operands[3])};
}

static struct value spread(const struct instruction *in, const struct value v[4]) {
  struct value a = v[0], b = v[1];
  uint64_t bits = in->compute(in, a.bits, b.bits, v[2].bits, v[3].bits);
  uint64_t any = a.undefined | b.undefined | v[2].undefined | v[3].undefined;
  switch (in->opcode->spread) {
  case MOVE_ONE: return moved(in, v, bits, 1);
  case MOVE_TWO: return moved(in, v, bits, 2);
  case BIT_AND: return (struct value){bits, any & (a.bits | a.undefined) & (b.bits | b.undefined)};
  case BIT_OR: return (struct value){bits, any & (~a.bits | a.undefined) & (~b.bits | b.undefined)};
  case BITWISE: return computed(bits, any);
  case PRODUCT: // by a power of two, it is how LLVM shifts bytes into a wider word
    if (!b.undefined && (b.bits & (b.bits - 1)) == 0) return moved(in, v, bits, 1);
    return computed(bits, any | -any);
  case TO_HIGHER: return computed(bits, any | -any);
  case EQUALITY: return computed(bits, (a.bits ^ b.bits) & ~any ? 0 : UINT64_MAX);
  case CONVERSION:
    if (in->type.kind != 'f' && in->from.kind != 'f' && !(in->qualifiers & Q_SAT)) return moved(in, v, bits, 1);
    return computed(bits, any & low_bits(in->from.bits) ? UINT64_MAX : 0);
  case TO_ALL: break;
  }
  return computed(bits, UINT64_MAX);
}

struct value compute_undefined(const struct instruction *in, const struct value operands[4]) {
  struct value result = spread(in, operands);
  return (struct value){result.bits & in->mask, result.undefined & in->mask};
}
