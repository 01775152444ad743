// A result that overflows is rounded to the nearest int64_t, which either loosens a bound or removes
// it. What needs care is that a missing bound must stay missing.
#include "range.h"
#include "extent.h"

typedef struct weft_range range;

static range only(int64_t value) { return (range){value, value}; }
static range hull(range a, range b) { return (range){weft_min(a.lo, b.lo), weft_max(a.hi, b.hi)}; }
static range ordered(int64_t lo, int64_t hi) { return lo <= hi ? (range){lo, hi} : WEFT_NO_INTEGER; }

static int64_t sum(int64_t a, int64_t b) {
  int64_t result;
  return !__builtin_add_overflow(a, b, &result) ? result : a < 0 ? INT64_MIN : INT64_MAX;
}

static int64_t difference(int64_t a, int64_t b) {
  int64_t result;
  return !__builtin_sub_overflow(a, b, &result) ? result : a < 0 ? INT64_MIN : INT64_MAX;
}

static int64_t product(int64_t a, int64_t b) {
  int64_t result;
  return !__builtin_mul_overflow(a, b, &result) ? result : (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
}

static range add(range a, range b) {
  return (range){a.lo == INT64_MIN || b.lo == INT64_MIN ? INT64_MIN : sum(a.lo, b.lo),
                 a.hi == INT64_MAX || b.hi == INT64_MAX ? INT64_MAX : sum(a.hi, b.hi)};
}

static range subtract(range a, range b) {
  return (range){a.lo == INT64_MIN || b.hi == INT64_MAX ? INT64_MIN : difference(a.lo, b.hi),
                 a.hi == INT64_MAX || b.lo == INT64_MIN ? INT64_MAX : difference(a.hi, b.lo)};
}

static range negate(range a) { return subtract(only(0), a); }

// Removes the bounds of r that a's missing ones carry off, when a is scaled by the signs in b.
static range unbound(range r, range a, range b) {
  bool down = a.lo == INT64_MIN, up = a.hi == INT64_MAX;
  if ((down && b.hi > 0) || (up && b.lo < 0)) r.lo = INT64_MIN;
  if ((up && b.hi > 0) || (down && b.lo < 0)) r.hi = INT64_MAX;
  return r;
}

static range at_corners(int64_t f(int64_t, int64_t), range a, range b) {
  return hull(hull(only(f(a.lo, b.lo)), only(f(a.lo, b.hi))), hull(only(f(a.hi, b.lo)), only(f(a.hi, b.hi))));
}

static range multiply(range a, range b) { return unbound(unbound(at_corners(product, a, b), a, b), b, a); }

static int64_t quotient(int64_t a, int64_t b) { return b == -1 ? difference(0, a) : a / b; }

static range divide_by_one_sign(range a, range b) {
  if (weft_is_empty(b)) return WEFT_NO_INTEGER;
  range r = unbound(at_corners(quotient, a, b), a, b);
  return weft_is_bounded(b) ? r : hull(r, only(0));
}

static range divide(range a, range b) {
  return hull(divide_by_one_sign(a, (range){b.lo, weft_min(b.hi, -1)}),
              divide_by_one_sign(a, (range){weft_max(b.lo, 1), b.hi}));
}

static range modulo(range a, range b) {
  if (b.lo == 0 && b.hi == 0) return WEFT_NO_INTEGER;
  range q = divide(a, b);
  if (q.lo == 0 && q.hi == 0) return a;
  if (weft_is_bounded(a) && weft_is_bounded(b) && b.lo == b.hi && q.lo == q.hi) return (range){a.lo % b.lo, a.hi % b.lo};
  range magnitudes = hull(b, negate(b));
  range limit = add(magnitudes, (range){1, -1});
  return (range){a.lo < 0 ? weft_max(a.lo, limit.lo) : 0, a.hi > 0 ? weft_min(a.hi, limit.hi) : 0};
}

static range shift_right(range a, int64_t k) {
  k = weft_min(k, 63);
  return (range){a.lo == INT64_MIN ? INT64_MIN : a.lo >> k, a.hi == INT64_MAX ? INT64_MAX : a.hi >> k};
}

// The least 2^n - 1 that is at least x, and not negative.
static int64_t ones_over(int64_t x) { return x <= 0 ? 0 : (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)x)); }

// All that the bits of a and b can make.
static range any_bits(range a, range b) {
  range both = hull(a, b);
  if (both.lo >= 0) return (range){0, ones_over(both.hi)};
  int64_t ones = ones_over(weft_max(~both.lo, both.hi));
  return (range){~ones, ones};
}

static bool is_single(range a) { return a.lo == a.hi && weft_is_bounded(a); }

static range bitwise_and(range a, range b) {
  if (is_single(a) && is_single(b)) return only(a.lo & b.lo);
  if (a.lo < 0 && b.lo < 0) return (range){any_bits(only(a.lo), only(b.lo)).lo, weft_max(a.hi, b.hi)};
  return (range){0, weft_min(a.lo < 0 ? INT64_MAX : a.hi, b.lo < 0 ? INT64_MAX : b.hi)};
}

static range bitwise_or(range a, range b) {
  if (is_single(a) && is_single(b)) return hull(only(a.lo | b.lo), only(a.lo ^ b.lo));
  range r = any_bits(a, b);
  if (r.lo < 0) return r;
  // The smaller operand can set or clear no more than its own value.
  return (range){weft_max(0, weft_max(subtract(a, b).lo, subtract(b, a).lo)), weft_min(r.hi, add(a, b).hi)};
}

// Wraps a into a type of fewer than 64 bits.
static range wrap(range a, range type) {
  uint64_t mask = (uint64_t)type.hi - (uint64_t)type.lo;
  if (!weft_is_bounded(a) || (uint64_t)a.hi - (uint64_t)a.lo > mask) return type;
  range r = {type.lo + (int64_t)(((uint64_t)a.lo - (uint64_t)type.lo) & mask),
             type.lo + (int64_t)(((uint64_t)a.hi - (uint64_t)type.lo) & mask)};
  return weft_is_empty(r) ? type : r;
}

range weft_rt_signed_range(int64_t bits) {
  int64_t most = INT64_MAX >> (64 - bits);
  return (range){~most, most};
}

static range as_signed(range a, int64_t bits) {
  if (bits < 64) return wrap(a, weft_rt_signed_range(bits));
  return weft_is_bounded(a) ? a : WEFT_ANY_INTEGER;
}

static range as_unsigned(range a, int64_t bits) {
  if (bits < 64) return wrap(a, (range){0, INT64_MAX >> (63 - bits)});
  if (a.lo < 0) return WEFT_ANY_INTEGER;
  return weft_is_bounded(a) ? a : (range){0, INT64_MAX};
}

static range mean(range a, int64_t otherwise) {
  if (weft_is_empty(a) || !weft_is_bounded(a)) return only(otherwise);
  return only(a.lo + (int64_t)(((uint64_t)a.hi - (uint64_t)a.lo) / 2));
}

range weft_rt_range_apply(const struct weft_step *step, range a, range b) {
  if (step->op == WEFT_HULL) return weft_is_empty(a) ? b : weft_is_empty(b) ? a : hull(a, b);
  if (step->op == WEFT_MEAN) return mean(a, step->k);
  if (weft_is_empty(a) || weft_is_empty(b)) return WEFT_NO_INTEGER;
  switch (step->op) {
  case WEFT_ADD: return add(a, b);
  case WEFT_SUB: return subtract(a, b);
  case WEFT_MUL: return multiply(a, b);
  case WEFT_DIV: return divide(a, b);
  case WEFT_REM: return modulo(a, b);
  case WEFT_SHR: return shift_right(a, step->k);
  case WEFT_AND: return bitwise_and(a, b);
  case WEFT_OR: return bitwise_or(a, b);
  case WEFT_MIN: return (range){weft_min(a.lo, b.lo), weft_min(a.hi, b.hi)};
  case WEFT_MAX: return (range){weft_max(a.lo, b.lo), weft_max(a.hi, b.hi)};
  case WEFT_MEET: return ordered(weft_max(a.lo, b.lo), weft_min(a.hi, b.hi));
  case WEFT_BETWEEN: return ordered(a.lo, b.hi);
  case WEFT_LEAST: return only(a.lo);
  case WEFT_GREATEST: return only(a.hi);
  case WEFT_SIGNED: return as_signed(a, step->k);
  case WEFT_UNSIGNED: return as_unsigned(a, step->k);
  default: return WEFT_ANY_INTEGER;
  }
}
