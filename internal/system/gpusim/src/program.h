// A PTX module in the form that the interpreter runs.
//
// Every operand is a slot of the function's frame: registers, constants and addresses alike. A slot
// holds bits, zero-extended from its register's declared width; instructions give them a type.
#pragma once

#include "memory.h"

// See undefined.c for what the second field means.
struct value {
  uint64_t bits, undefined;
};

// ZERO_SLOT stands for absent operands, and SINK_SLOT for results that nobody wants.
enum { ZERO_SLOT, SINK_SLOT, CARRY_SLOT };

struct type {
  char kind; // b, u, s or f as in PTX, or p for a predicate
  uint8_t bits;
};

enum action {
  COMPUTE,
  COMPUTE_ROUNDED, // in a direction other than to nearest
  CARRY,
  PACK,
  UNPACK,
  SPECIAL,
  TO_GENERIC,
  FROM_GENERIC,
  IN_SPACE,
  LOAD,
  STORE,
  ATOMIC,
  BRANCH,
  BRANCH_INDEXED,
  BRANCH_TABLE, // followed by its branches, which it skips
  CALL,
  RETURN,
  EXIT,
  TRAP,
  NOTHING,
  BARRIER,
  SHUFFLE,
  VOTE,
  MATCH,
  ACTIVE_MASK,
};

// The modes of each action that has some.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
enum { CARRY_IN = 1, CARRY_OUT = 2, CARRY_SUBTRACT = 4 };
enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX };
enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT, VOTE_COUNT, BARRIER_ANYWHERE };
enum { THREAD_ID = 0, BLOCK_SIZE = 3, BLOCK_ID = 6, GRID_SIZE = 9, LANE_ID = 12, WARP_ID, LANE_MASK };

enum rounding { NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD };

// The suffixes that an opcode takes beside its name and types.
enum qualifier {
  Q_ROUND = 1,
  Q_INTEGRAL = 2,
  Q_FTZ = 4,
  Q_SAT = 8,
  Q_APPROX = 16,
  Q_SPACE = 32,
  Q_VECTOR = 64,
  Q_ORDER = 128, // memory ordering and caching, which change nothing here
};

// How undefined bits of the operands reach the result.
enum spread { TO_ALL, MOVE_ONE, MOVE_TWO, BIT_AND, BIT_OR, BITWISE, TO_HIGHER, PRODUCT, EQUALITY, CONVERSION };

struct instruction;
typedef uint64_t operation(const struct instruction *in, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

#define OPERATION(name)                                                                                  \
  static uint64_t name(__attribute__((unused)) const struct instruction *in, uint64_t a,                 \
                       __attribute__((unused)) uint64_t b, __attribute__((unused)) uint64_t c,           \
                       __attribute__((unused)) uint64_t d)

struct opcode {
  const char *name;
  const char *kinds; // of the types that it takes
  // A letter for each operand. In front of '=' stands the result.
  //   t  the instruction's type     w  twice as wide     u  32 bits        p  a predicate
  //   T  t, or a wider register     F  likewise for the second type        v  a vector of T
  //   m  a memory address           l  a label           q  u, perhaps followed by |p
  //   a  64 bits                    k  a mask of lanes
  const char *operands;
  operation *compute;
  enum spread spread;
  unsigned qualifiers;
  unsigned mode;
  enum action action;
};

#define ATOMICALLY(function) .compute = function, .action = ATOMIC, .qualifiers = Q_SPACE | Q_ORDER
#define REDUCTION(name, kinds, function) \
  {"atom." name, kinds, "t=mt", ATOMICALLY(function)}, {"red." name, kinds, "mt", ATOMICALLY(function)}

// Each table ends with an entry that has no name.
extern const struct opcode integer_opcodes[], real_opcodes[], machine_opcodes[];

struct instruction {
  uint8_t action, mode, space, rounding, qualifiers;
  uint8_t count; // of a vector's elements
  bool negated;  // the guard
  struct type type, from;
  uint32_t guard, result, second_result, lanes;
  uint32_t address;   // in memory or of a callee; the value to unpack
  uint32_t source[4]; // or the elements of a vector, be it read or written
  uint32_t line;
  uint64_t mask; // the width of the result's register
  operation *compute;
  const struct opcode *opcode;
  union {
    int64_t offset;  // from address
    uint32_t target; // of a branch; the length of a table
    struct signature *call;
  };
  struct region *last_region; // that it accessed
};

// A .param variable.
struct span {
  uint32_t offset, size;
};

struct signature {
  struct span result;
  LIST(struct span) parameters;
};

struct dimensions {
  uint32_t along[3];
};

static inline uint64_t volume(struct dimensions d) { return (uint64_t)d.along[0] * d.along[1] * d.along[2]; }

// The two local objects of a frame. Those of the frame at depth n have the numbers 2n+1 and 2n+2.
enum { PARAM_OBJECT, LOCAL_OBJECT, FRAME_OBJECTS };

struct function {
  const char *name;
  struct module *module;
  bool is_kernel, has_body;
  uint32_t use_line; // of something that names it, or 0
  struct signature signature;
  LIST(struct instruction) code;
  LIST(struct value) slots;       // as a new frame has them
  LIST(uint32_t) frame_addresses; // the slots whose value depends on the frame's depth
  uint32_t object_size[FRAME_OBJECTS];
  LIST(uint32_t) functions_used, shared_used;
  struct dimensions max_block, required_block; // zero when not given
  uint64_t shared_bytes;                       // of a kernel, with the functions that it names
};

// The numbers of shared objects. All .extern arrays are the one dynamic object.
enum { NULL_SHARED, DYNAMIC_SHARED };

struct shared_variable {
  struct region region;
  uint64_t block; // whose content it has
};

struct module {
  LIST(struct function *) functions;
  LIST(struct region *) variables;
  LIST(struct shared_variable) shared;
  bool unloaded;
  bool is_wefts; // and so is held to the part of PTX that ptxas is known to compile rightly
};

static inline uint64_t function_address(uint32_t index) { return CODE_WINDOW + index; }

// Fills an empty module from PTX text.
CUresult parse_module(struct module *module, const char *text);

// Computes an instruction of which some operand has undefined bits.
struct value compute_undefined(const struct instruction *in, const struct value operands[4]);
