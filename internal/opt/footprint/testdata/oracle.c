// Runs each generated function on a grid of arguments, and reports the values that leave their ranges.
// Last, it prints how many values it checked, and how many of their ranges were narrower than their types.
#include "range.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>

struct test_case {
  const char *name;
  void (*function)(int64_t, int64_t, int64_t); // a narrower one reads the low bits
  int bits, step_count;
  const struct weft_step *steps;
  const uint16_t *probes; // the step that bounds each call of see
};

#define CASE(name, ...) \
  void name(int64_t, int64_t, int64_t); \
  static const struct test_case name##_case = {#name, name, __VA_ARGS__};
#include "cases.h"
#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { MAX_VALUES = 2000 }; // a run with more may be endless, which is undefined too

static const struct test_case *current;
static struct weft_range ranges[UINT16_MAX], type;
static jmp_buf abandon;
static struct run {
  int values, bounded;
  char complaint[200];
} run;

void undefined(bool is) {
  if (is) longjmp(abandon, 1);
}

void see(int probe, int64_t value) {
  struct weft_range r = ranges[current->probes[probe]];
  undefined(++run.values > MAX_VALUES);
  run.bounded += r.lo > type.lo || r.hi < type.hi;
  if ((value < r.lo || value > r.hi) && !*run.complaint)
    snprintf(run.complaint, sizeof run.complaint, "value %d is %" PRId64 ", outside [%" PRId64 ", %" PRId64 "]", probe, value, r.lo, r.hi);
}

int64_t table[32 * 3];

// Looks at every kth address from the least on, as far as they are in the table.
static struct weft_range scan(const struct weft_step *s, struct weft_range addresses) {
  if (addresses.lo == INT64_MIN) return WEFT_ANY_INTEGER;
  struct weft_range found = {INT64_MAX, INT64_MIN};
  for (char *p = (char *)table; p + s->bytes <= (char *)(table + LENGTH(table)); p += s->bytes) {
    if ((int64_t)p < addresses.lo || (int64_t)p > addresses.hi || ((uint64_t)p - addresses.lo) % s->k) continue;
    int64_t value = s->bytes == 4 ? *(int32_t *)p : *(int64_t *)p;
    if (value < found.lo) found.lo = value;
    if (value > found.hi) found.hi = value;
  }
  return found;
}

static void evaluate(const int64_t *args) {
  for (int i = 0; i < current->step_count; i++) {
    const struct weft_step *s = &current->steps[i];
    if (s->op == WEFT_EMPTY) ranges[i] = WEFT_NO_INTEGER;
    else if (s->op == WEFT_CONST) ranges[i] = (struct weft_range){s->k, s->k};
    else if (s->op == WEFT_ARG) ranges[i] = (struct weft_range){args[s->k], args[s->k]};
    else if (s->op == WEFT_LOAD) ranges[i] = scan(s, ranges[s->a]);
    else ranges[i] = weft_rt_range_apply(s, ranges[s->a], ranges[weft_operand_count(s->op) == 2 ? s->b : s->a]);
  }
}

// Reports whether the function is defined for args.
static bool completes(const int64_t *args) {
  run = (struct run){0};
  if (setjmp(abandon)) return false;
  current->function(args[0], args[1], args[2]);
  return true;
}

int main(void) {
  int64_t checked = 0, bounded = 0, failures = 0;
  for (size_t i = 0; i < LENGTH(table); i++) table[i] = (int64_t)(i * 37 % 41) - 9;
  for (size_t c = 0; c < LENGTH(cases); c++) {
    current = cases[c];
    type = weft_rt_signed_range(current->bits);
    const int64_t grid[] = {type.lo, type.lo + 3, -9, -1, 0, 1, 4, 13, type.hi - 2, type.hi};
    const size_t n = LENGTH(grid);
    for (size_t i = 0; i < n * n * n; i++) {
      const int64_t args[] = {grid[i % n], grid[i / n % n], grid[i / n / n], (int64_t)table};
      if (i % 3) continue;
      evaluate(args);
      if (!completes(args)) continue;
      checked += run.values, bounded += run.bounded;
      if (*run.complaint) {
        printf("%s(%" PRId64 ", %" PRId64 ", %" PRId64 "), i%d: %s\n", current->name, args[0], args[1], args[2], current->bits, run.complaint);
        failures++;
        break;
      }
    }
  }
  printf("%" PRId64 " %" PRId64 "\n", checked, bounded);
  return failures > 0;
}
