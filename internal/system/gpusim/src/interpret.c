// The interpreter's loop, and the instructions that need more than their operands' values.
#include <fenv.h>

#include "machine.h"

static inline void compute(struct value *slots, const struct instruction *in) {
  const struct value *a = &slots[in->source[0]], *b = &slots[in->source[1]];
  const struct value *c = &slots[in->source[2]], *d = &slots[in->source[3]];
  if (__builtin_expect((a->undefined | b->undefined | c->undefined | d->undefined) != 0, 0))
    slots[in->result] = compute_undefined(in, (struct value[]){*a, *b, *c, *d});
  else
    slots[in->result] = (struct value){in->compute(in, a->bits, b->bits, c->bits, d->bits) & in->mask, 0};
}

static void compute_rounded(struct value *slots, const struct instruction *in) {
  fesetround(in->rounding == TOWARD_ZERO ? FE_TOWARDZERO : in->rounding == DOWNWARD ? FE_DOWNWARD : FE_UPWARD);
  compute(slots, in);
  fesetround(FE_TONEAREST);
}

static void add_with_carry(struct value *slots, const struct instruction *in) {
  struct value a = slots[in->source[0]], b = slots[in->source[1]];
  if (in->compute) { // half of a product, and the third operand
    a = (struct value){in->compute(in, a.bits, b.bits, 0, 0) & in->mask, a.undefined | b.undefined};
    b = slots[in->source[2]];
  }
  struct value carry = slots[in->mode & CARRY_IN ? CARRY_SLOT : ZERO_SLOT];
  unsigned __int128 term = (unsigned __int128)b.bits + carry.bits;
  unsigned __int128 sum = in->mode & CARRY_SUBTRACT ? a.bits - term : a.bits + term;
  bool known = !(a.undefined | b.undefined | carry.undefined);
  slots[in->result] = known ? (struct value){(uint64_t)sum & in->mask, 0} : (struct value){0, in->mask};
  if (in->mode & CARRY_OUT) slots[CARRY_SLOT] = (struct value){known && sum >> in->type.bits, !known};
}

static void pack(struct value *slots, const struct instruction *in) {
  struct value whole = {0, 0};
  for (unsigned i = 0, bits = in->type.bits / in->count; i < in->count; i++) {
    whole.bits |= slots[in->source[i]].bits << i * bits;
    whole.undefined |= slots[in->source[i]].undefined << i * bits;
  }
  slots[in->result] = whole;
}

static void unpack(struct value *slots, const struct instruction *in) {
  struct value whole = slots[in->address];
  for (unsigned i = 0, bits = in->type.bits / in->count; i < in->count; i++)
    slots[in->source[i]] = (struct value){whole.bits >> i * bits & in->mask, whole.undefined >> i * bits & in->mask};
}

static uint32_t special_register(const struct thread *t, unsigned which) {
  const struct launch *launch = t->launch;
  uint32_t lane = t->index % WARP_SIZE, own = UINT32_C(1) << lane;
  if (which < BLOCK_SIZE) return position(launch->block, t->index).along[which - THREAD_ID];
  if (which < BLOCK_ID) return launch->block.along[which - BLOCK_SIZE];
  if (which < GRID_SIZE) return launch->block_id.along[which - BLOCK_ID];
  if (which < LANE_ID) return launch->grid.along[which - GRID_SIZE];
  if (which == LANE_ID) return lane;
  if (which == WARP_ID) return t->index / WARP_SIZE;
  unsigned lanes = which - LANE_MASK;
  return (lanes & LESS ? own - 1 : 0) | (lanes & EQUAL ? own : 0) | (lanes & GREATER ? -own << 1 : 0);
}

static struct value move_address(struct value address, uint64_t distance) {
  return address.undefined ? address : (struct value){address.bits + distance, 0};
}

static struct value is_in_space(struct value address, enum space space) {
  return address.undefined ? (struct value){0, 1} : (struct value){space_of(address.bits) == space, 0};
}

static struct instruction *choose_branch(const struct thread *t, struct instruction *table) {
  uint64_t index = defined(t, t->now->source[0], "a branch");
  if (index >= table->target)
    fault(t, CUDA_ERROR_INVALID_PC, "index %u is outside a table of %u branches", (unsigned)index, table->target);
  return table + 1 + index;
}

static struct instruction *target(const struct thread *t) {
  return &t->frames.at[t->depth - 1].function->code.at[t->now->target];
}

static inline void step(struct thread *t, struct instruction *in) {
  struct value *slots = t->slots, *result = &slots[in->result];
  switch ((enum action)in->action) {
  case COMPUTE: compute(slots, in); break;
  case COMPUTE_ROUNDED: compute_rounded(slots, in); break;
  case CARRY: add_with_carry(slots, in); break;
  case PACK: pack(slots, in); break;
  case UNPACK: unpack(slots, in); break;
  case SPECIAL: *result = (struct value){special_register(t, in->mode) & in->mask, 0}; break;
  case TO_GENERIC: *result = move_address(slots[in->source[0]], window(t, in->space)); break;
  case FROM_GENERIC: *result = move_address(slots[in->source[0]], -window(t, in->space)); break;
  case IN_SPACE: *result = is_in_space(slots[in->source[0]], in->space); break;
  case LOAD: load(t); break;
  case STORE: store(t); break;
  case ATOMIC: update_atomically(t); break;
  case BRANCH: t->next = target(t); break;
  case BRANCH_INDEXED: t->next = choose_branch(t, target(t)); break;
  case BRANCH_TABLE: t->next += in->target; break;
  case CALL: enter_function(t); break;
  case RETURN:
    if (t->depth > 1) leave_function(t);
    else t->state = EXITED;
    break;
  case EXIT: t->state = EXITED; break;
  case TRAP: fault(t, CUDA_ERROR_LAUNCH_FAILED, "trap");
  case NOTHING: break;
  case BARRIER: t->state = AT_BARRIER; break;
  case SHUFFLE:
  case MATCH:
  case VOTE: t->state = AT_WARP; break;
  // Threads are scheduled independently, so each may find itself the only active one.
  case ACTIVE_MASK: *result = (struct value){UINT64_C(1) << t->index % WARP_SIZE, 0}; break;
  }
}

void run_thread(struct thread *t, uint32_t instructions) {
  while (instructions-- && t->state == READY) {
    struct instruction *in = t->now = t->next++;
    if (in->guard == ZERO_SLOT || defined(t, in->guard, "a branch or guard") != in->negated) step(t, in);
  }
}

#define ACCESS(what) .action = what, .qualifiers = Q_SPACE | Q_VECTOR | Q_ORDER

const struct opcode machine_opcodes[] = {
    {"ld", "busf", "v=m", ACCESS(LOAD)},
    {"ldu", "busf", "v=m", ACCESS(LOAD)},
    {"st", "busf", "mv", ACCESS(STORE)},
    {"cvta", "u", "t=t", .action = TO_GENERIC, .qualifiers = Q_SPACE},
    {"cvta.to", "u", "t=t", .action = FROM_GENERIC, .qualifiers = Q_SPACE},
    {"isspacep", "", "p=a", .action = IN_SPACE, .qualifiers = Q_SPACE},
    {"add.cc", "us", "t=tt", .action = CARRY, .mode = CARRY_OUT},
    {"addc", "us", "t=tt", .action = CARRY, .mode = CARRY_IN},
    {"addc.cc", "us", "t=tt", .action = CARRY, .mode = CARRY_IN | CARRY_OUT},
    {"sub.cc", "us", "t=tt", .action = CARRY, .mode = CARRY_SUBTRACT | CARRY_OUT},
    {"subc", "us", "t=tt", .action = CARRY, .mode = CARRY_SUBTRACT | CARRY_IN},
    {"subc.cc", "us", "t=tt", .action = CARRY, .mode = CARRY_SUBTRACT | CARRY_IN | CARRY_OUT},
    {"bra", "", "l", .action = BRANCH},
    {"bra.uni", "", "l", .action = BRANCH},
    {"brx.idx", "", "ul", .action = BRANCH_INDEXED},
    {"brx.idx.uni", "", "ul", .action = BRANCH_INDEXED},
    {"call", "", "", .action = CALL},
    {"call.uni", "", "", .action = CALL},
    {"ret", "", "", .action = RETURN},
    {"exit", "", "", .action = EXIT},
    {"trap", "", "", .action = TRAP},
    {"membar", "", "", .action = NOTHING, .qualifiers = Q_ORDER},
    {"fence", "", "", .action = NOTHING, .qualifiers = Q_ORDER},
    {"bar.sync", "", "u", .action = BARRIER},
    {"barrier.sync.aligned", "", "u", .action = BARRIER},
    {"barrier.sync", "", "u", .action = BARRIER, .mode = BARRIER_ANYWHERE},
    {"bar.red.popc", "u", "u=up", .action = BARRIER, .mode = VOTE_COUNT},
    {"bar.red.and", "p", "p=up", .action = BARRIER, .mode = VOTE_ALL},
    {"bar.red.or", "p", "p=up", .action = BARRIER, .mode = VOTE_ANY},
    {"bar.warp.sync", "", "k", .action = VOTE},
    {"vote.sync.all", "p", "p=pk", .action = VOTE, .mode = VOTE_ALL},
    {"vote.sync.any", "p", "p=pk", .action = VOTE, .mode = VOTE_ANY},
    {"vote.sync.uni", "p", "p=pk", .action = VOTE, .mode = VOTE_UNIFORM},
    {"vote.sync.ballot", "b", "u=pk", .action = VOTE, .mode = VOTE_BALLOT},
    {"shfl.sync.up", "b", "q=uuuk", .action = SHUFFLE, .mode = SHUFFLE_UP},
    {"shfl.sync.down", "b", "q=uuuk", .action = SHUFFLE, .mode = SHUFFLE_DOWN},
    {"shfl.sync.bfly", "b", "q=uuuk", .action = SHUFFLE, .mode = SHUFFLE_BUTTERFLY},
    {"shfl.sync.idx", "b", "q=uuuk", .action = SHUFFLE, .mode = SHUFFLE_INDEX},
    {"match.any.sync", "b", "u=tk", .action = MATCH},
    {"activemask", "b", "u=", .action = ACTIVE_MASK},
    {.name = NULL},
};
