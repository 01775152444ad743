// The chooser. The versions of a nest give the same bits, so each site times them and keeps the faster,
// for each class of size. What is compared is a rate: the time of a run over its estimated cycles.
//
// Runs are timed in streaks of one version. A streak of the winner comes once in a PERIOD of the site's
// time, and follows its rate. A streak of the loser is a trial. The winner's time earns credit, and a trial
// waits until the credit is SHARE times its cost, doubled for each trial that was lost. It does not wait
// if the winner has become slower than the loser was.
//
// Threads and signal handlers update a record with no lock, so an update may be lost or mixed with another.
// Any mixture is a valid record, and costs at worst a wrong choice until the next trial.
#include "../abi.h"
#include "../system/profile.h"
#include "../system/system.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define GET(x) atomic_load_explicit(&(x), memory_order_relaxed)
#define SET(x, value) atomic_store_explicit(&(x), value, memory_order_relaxed)

enum version { ORIGINAL, NEW };

// Times, in nanoseconds.
enum {
  MICROSECOND = 1000,
  PERIOD = 1 << 18,
  WARM_UP = 1 << 18,   // after a switch, for workers to wake and data to change caches
  MEASURING = 1 << 19, // the rest of a streak
  LONG_RUN = 1 << 20,  // needs no warm-up
  SHORT_DOUBT = 1 << 20, // of short runs, before the original is first tried
  SHORT_RUN = 1 << 16, // takes little more than it does to fetch its data back from other cores afterwards
};

enum {
  MEASURED_RUNS = 8, // at most
  SHARE = 64,        // which keeps trials under 2% with some room for error
  MOST_DOUBLINGS = 8,
  DOUBTED_RUNS = 16, // long ones, before a version that the model is sure of is doubted
};

// Rates are logarithms to base 2, with 8 bits of fraction. So they cannot overflow, however wrong an
// estimate is, they need no floating point, and one stray run moves their mean little.
enum {
  TWICE = 256,
  MARGIN = 16,               // 4%: the new version must win by this, and a loser must look this much better
  UNSEEN = TWICE / 4,        // 19%: what a short run of the new version may leave for the next loop to pay
  SPREAD_STEP = TWICE / 4,   // the unit of a record's spread
  ESTIMATED_RATE = -463,     // 3.5 cycles in a nanosecond
  ESTIMATE_ERROR = 2 * TWICE // either way
};

enum phase {
  FIRST_RUN, // starts threads and faults pages in, so it says nothing
  SWITCHED,  // the warm-up of the version that did not run last
  RESUMED,   // one run of the winner that warms up the timing code
  MEASURED,
};

struct record {
  int32_t credit;     // in microseconds
  int16_t rate[2];    // of each version
  int16_t mean, worst; // of the streak's rates; the mean leaves out the worst
  uint8_t progress;   // through the phase, in 256ths
  uint8_t runs;       // that the streak has measured
  uint8_t doublings : 4, spread : 4; // how far the winner's long runs have lately been from its rate
  uint8_t phase : 2, original_wins : 1, in_trial : 1, timed : 2; // timed has a bit for each version
};

enum { CLASSES = 12, RECORD_WORDS = sizeof(struct record) / sizeof(uint32_t) };

struct weft_site {
  // The winner, plus twice the time of one of its runs. It is 0 during a streak.
  _Alignas(WEFT_SITE_ALIGN) _Atomic uint32_t verdicts[CLASSES];
  _Atomic uint32_t tally;
  uint32_t unit;
  uint64_t key;
  _Alignas(WEFT_SITE_ALIGN) _Atomic uint32_t records[CLASSES][RECORD_WORDS];
};

_Static_assert(sizeof(struct record) == 16 && sizeof(struct weft_site) == WEFT_SITE_SIZE, "compiled code reserves a site");
_Static_assert(offsetof(struct weft_site, unit) == WEFT_SITE_UNIT && offsetof(struct weft_site, key) == WEFT_SITE_KEY, "and names it");

// A token has the version in bit 0, then two flags, the logarithm of the cycles, the stage, and the low bits of the clock, in
// units of 4 ns. One that only a profile times has no logarithm, and says in its place whether the nest was too small.
enum { TOKEN_TIMED = 2, TOKEN_SURE = 4, SIZE_SHIFT = 3, START_SHIFT = 22, CLOCK_SHIFT = 2 };
enum { TOKEN_PROFILED = 1 << SIZE_SHIFT, TOKEN_SMALL = 2 << SIZE_SHIFT };

static uint64_t stamp(uint64_t now) { return now >> CLOCK_SHIFT << START_SHIFT; }

static uint64_t time_since(int64_t token, uint64_t now) {
  return (stamp(now) - ((uint64_t)token >> START_SHIFT << START_SHIFT)) >> START_SHIFT << CLOCK_SHIFT;
}

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }
static int64_t clamp(int64_t x, int64_t lo, int64_t hi) { return min(max(x, lo), hi); }

static int top_bit(uint64_t x) { return 63 - __builtin_clzll(x | 1); }

// A parabola through the powers of two, right to 1%.
static int logarithm(uint64_t x) {
  int whole = top_bit(x), fraction = (int)(x << (63 - whole) >> 55) & 255;
  return whole * TWICE + fraction + (fraction * (256 - fraction) * 88 >> 16);
}

// The inverse, up to 6% too high, and at most some hours of nanoseconds.
static int64_t power(int log) {
  log = (int)clamp(log, 0, 44 * TWICE);
  return (int64_t)(256 + log % TWICE) << log / TWICE >> 8;
}

// Each class spans a factor of 4. The first ends at 256 cycles.
static unsigned class_of(int top_bit) { return (unsigned)clamp(top_bit / 2 - 3, 0, CLASSES - 1); }

static struct record load(struct weft_site *site, unsigned class) {
  uint32_t words[RECORD_WORDS];
  for (int i = 0; i < RECORD_WORDS; i++) words[i] = GET(site->records[class][i]);
  struct record r;
  memcpy(&r, words, sizeof r);
  return r;
}

static void store(struct weft_site *site, unsigned class, const struct record *r) {
  uint32_t words[RECORD_WORDS];
  memcpy(words, r, sizeof words);
  for (int i = 0; i < RECORD_WORDS; i++) SET(site->records[class][i], words[i]);
}

static enum version winner(const struct record *r) { return r->original_wins ? ORIGINAL : NEW; }
static enum version running(const struct record *r) { return winner(r) ^ r->in_trial; }
static bool is_timed(const struct record *r, enum version v) { return r->timed >> v & 1; }

// How far the loser is ahead of the winner.
static int loser_lead(const struct record *r) {
  int original_lead = r->rate[NEW] + MARGIN - r->rate[ORIGINAL];
  // Where the work depends on the data, one run of each says little, and the model's choice stands.
  return r->original_wins ? -original_lead : original_lead - r->spread * SPREAD_STEP;
}

static void earn(struct record *r, int64_t ns) {
  r->credit = (int32_t)clamp(r->credit + ns / MICROSECOND, INT32_MIN, INT32_MAX);
}

// At most. The original has no workers to wake.
static int warm_up_runs(enum version v) { return v == NEW ? 16 : 2; }

static int64_t trial_time(enum version v, int64_t run) {
  if (run >= LONG_RUN) return run;
  return min(warm_up_runs(v) * run, WARM_UP + run) + min(MEASURED_RUNS * run, MEASURING + run);
}

static bool can_afford_trial(const struct record *r, int rate, int size) {
  int64_t price = SHARE * trial_time(!winner(r), power(rate + size)) / MICROSECOND;
  return r->credit >= price && r->credit >= min(price << r->doublings, INT32_MAX);
}

static bool trial_is_due(const struct record *r, int size, bool sure) {
  if (is_timed(r, ORIGINAL)) return loser_lead(r) > MARGIN || can_afford_trial(r, r->rate[!winner(r)], size);
  // Only the estimate speaks for the original. If it loses even at its best, budget for its worst.
  int lead = r->rate[NEW] - ESTIMATED_RATE;
  int64_t run = power(r->rate[NEW] + size);
  if (!sure && (lead > -TWICE || run < SHORT_RUN)) return true;
  // A short run gains little from threads at best, so it is the original that the estimate is likely to have wrong.
  if (run < SHORT_RUN && lead > -ESTIMATE_ERROR && r->credit >= SHORT_DOUBT / MICROSECOND) return true;
  if (lead > 0) return run < LONG_RUN || r->credit >= DOUBTED_RUNS * run / MICROSECOND; // the estimate may just be low
  return can_afford_trial(r, ESTIMATED_RATE + (lead < -ESTIMATE_ERROR ? ESTIMATE_ERROR : 0), size);
}

static void begin(struct record *r, enum phase phase) {
  r->phase = phase;
  r->progress = r->runs = 0;
}

// Counts a run towards a phase that lasts so long or so many runs, and returns whether that is over.
static bool advance(struct record *r, int64_t ns, int duration, int runs) {
  int64_t progress = r->progress + max(ns / (duration / 256), 256 / runs);
  r->progress = (uint8_t)progress;
  return progress >= 256;
}

static void add_rate(struct record *r, int rate) {
  if (r->runs == 0) {
    r->mean = r->worst = (int16_t)rate;
  } else {
    r->mean = (int16_t)(r->mean + ((int)min(rate, r->worst) - r->mean) / r->runs);
    r->worst = (int16_t)max(rate, r->worst);
  }
  r->runs++;
}

// Adds a run to the streak, and returns whether that is over.
static bool extend_streak(struct record *r, int64_t ns, int size) {
  if (r->phase == FIRST_RUN) {
    begin(r, SWITCHED);
    return false;
  }
  if (r->phase != MEASURED && ns < LONG_RUN) {
    if (r->phase == RESUMED || advance(r, ns, WARM_UP, warm_up_runs(running(r)))) begin(r, MEASURED);
    return false;
  }
  // A run that is long only because the thread lost its CPU must not end the streak by itself.
  bool expected_short = is_timed(r, running(r)) && power(r->rate[running(r)] + size) < LONG_RUN / 4;
  if (r->phase != MEASURED) begin(r, MEASURED);
  add_rate(r, logarithm((uint64_t)ns) - size + (running(r) == NEW && ns < SHORT_RUN ? UNSEEN : 0));
  return advance(r, expected_short ? min(ns, MEASURING / 2) : ns, MEASURING, MEASURED_RUNS);
}

static void end_streak(struct record *r) {
  enum version v = running(r);
  if (!r->in_trial && is_timed(r, v))
    r->spread = (uint8_t)clamp(max(r->spread - 1, r->runs == 1 ? abs(r->mean - r->rate[v]) / SPREAD_STEP : 0), 0, 15);
  if (r->in_trial || !is_timed(r, v))
    r->rate[v] = r->mean;
  else // One streak may have been disturbed, so it only moves the rate some of the way.
    r->rate[v] = (int16_t)(r->rate[v] + min(r->mean - r->rate[v], 2 * TWICE) / 4);
  r->timed |= 1 << v;
  if (!r->in_trial) return;
  r->in_trial = false;
  if (loser_lead(r) > 0) {
    r->original_wins = v == ORIGINAL;
    r->credit = r->doublings = r->spread = 0;
  } else {
    r->credit = (int32_t)min(r->credit, 0); // a trial that overran leaves a debt
    r->doublings += r->doublings < MOST_DOUBLINGS;
  }
}

static struct weft_tally *tally_of(struct weft_site *site) { return weft_rt_profile_tally(&site->tally, site->unit, site->key); }

__attribute__((noinline)) static void end_profiled(struct weft_site *site, int64_t token) {
  struct weft_tally *tally = tally_of(site);
  if (!tally || !tally->weight || !((uint64_t)token >> START_SHIFT) || weft_rt_profile.regions > 0) return;
  uint64_t now = weft_rt_now_ns(), ns = (uint64_t)max((int64_t)time_since(token, now), (int64_t)(now - tally->began)); // the stamp wraps
  unsigned stage = (unsigned)(token >> WEFT_STAGE_SHIFT) % WEFT_STAGES, outcome = WEFT_RAN_LOST;
  if ((token & (TOKEN_TIMED | TOKEN_SMALL)) == TOKEN_SMALL)
    outcome = WEFT_RAN_SMALL;
  else if (token & NEW)
    outcome = stage ? WEFT_RAN_FAILED + stage : now - weft_rt_profile.forked <= ns ? WEFT_RAN_PARALLEL : WEFT_RAN_ALONE;
  weft_rt_profile_time(tally, outcome, ns);
}

void weft_rt_chosen(struct weft_site *site, int64_t token) {
  if (weft_is_profiling()) end_profiled(site, token);
  if (!(token & TOKEN_TIMED)) return;
  int64_t ns = (int64_t)time_since(token, weft_rt_now_ns());
  int size = (int)(token & ((1 << WEFT_STAGE_SHIFT) - 1)) >> SIZE_SHIFT;
  enum version ran = token & 1;
  unsigned class = class_of(size / TWICE);
  struct record r = load(site, class);
  earn(&r, ran == winner(&r) ? ns : -SHARE * ns);
  // Another thread may have ended the streak that this run was part of.
  if (ran == running(&r) && !GET(site->verdicts[class]) && extend_streak(&r, ns, size)) {
    end_streak(&r);
    r.in_trial = trial_is_due(&r, size, token & TOKEN_SURE);
    begin(&r, r.in_trial || ran != winner(&r) ? SWITCHED : RESUMED);
    int64_t run = ran == winner(&r) ? ns : power(r.rate[winner(&r)] + size);
    if (!r.in_trial && run < PERIOD / 2) SET(site->verdicts[class], (uint32_t)max(run, 1) << 1 | winner(&r));
  }
  store(site, class, &r);
}

enum policy { UNREAD, BY_CLOCK, BY_MODEL, ALWAYS_NEW, ALWAYS_ORIGINAL, POLICIES };

__attribute__((noinline)) static enum policy read_policy(void) {
  static const char *const names[POLICIES] = {
      [BY_CLOCK] = "timed", [BY_MODEL] = "static", [ALWAYS_NEW] = "new", [ALWAYS_ORIGINAL] = "original"};
  const char *value = getenv("WEFT_CHOOSE");
  if (!value || !*value) return BY_CLOCK;
  for (enum policy p = BY_CLOCK; p < POLICIES; p++)
    if (strcmp(value, names[p]) == 0) return p;
  weft_rt_warn_of_setting("WEFT_CHOOSE", value, "timed, static, new or original");
  return BY_CLOCK;
}

// Counts down the time until a thread's next streak, at whichever site it then is. A counter in the site
// would bounce between the caches of its threads, and a thread-local one may allocate in a library. So
// the address of the stack picks one from a table. Threads that share one are only slower.
static _Atomic int32_t *countdown(void) {
  enum { BITS = 8, STACK_SHIFT = 16 };
  static struct {
    _Alignas(64) _Atomic int32_t ns;
  } table[1 << BITS];
  uint32_t stack = (uint32_t)((uintptr_t)__builtin_frame_address(0) >> STACK_SHIFT);
  return &table[stack * UINT32_C(0x9e3779b9) >> (32 - BITS)].ns;
}

__attribute__((noinline)) static int64_t start_timing(struct weft_site *site, int64_t cycles, bool sure) {
  int size = logarithm((uint64_t)cycles);
  unsigned class = class_of(size / TWICE);
  struct record r = load(site, class);
  if (GET(site->verdicts[class])) {
    SET(site->verdicts[class], 0);
    earn(&r, PERIOD);
    store(site, class, &r);
  }
  uint64_t flags = running(&r) | TOKEN_TIMED | (sure ? TOKEN_SURE : 0) | (uint64_t)size << SIZE_SHIFT;
  return (int64_t)(stamp(weft_rt_now_ns()) | flags);
}

__attribute__((noinline)) static int64_t choose_by_policy(struct weft_site *site, int64_t cycles, bool sure) {
  static _Atomic int policy;
  if (GET(policy) == UNREAD) SET(policy, read_policy());
  switch (GET(policy)) {
  case BY_MODEL: return sure;
  case ALWAYS_NEW: return NEW;
  case ALWAYS_ORIGINAL: return ORIGINAL;
  default: return start_timing(site, cycles, sure);
  }
}

// Periods vary, so that they cannot fall in step with the program and always miss one of its sites.
__attribute__((noinline)) static int64_t end_period(struct weft_site *site, int64_t cycles, bool sure, int32_t left) {
  uint32_t random = (uint32_t)weft_rt_now_ns() * UINT32_C(0x9e3779b9) / (UINT32_MAX / PERIOD + 1);
  SET(*countdown(), (int32_t)max(left, -PERIOD / 2) + PERIOD / 2 + (int32_t)random);
  return start_timing(site, cycles, sure);
}

static inline int64_t choose(struct weft_site *site, int64_t cycles, int64_t standing) {
  if (standing > WEFT_SURE) return standing == WEFT_UNCLOCKED;
  bool sure = standing == WEFT_SURE;
  uint32_t verdict = GET(site->verdicts[class_of(top_bit((uint64_t)cycles))]);
  if (!verdict) return choose_by_policy(site, cycles, sure);
  _Atomic int32_t *counter = countdown();
  int32_t left = GET(*counter) - (int32_t)(verdict >> 1);
  if (left < 0) return end_period(site, cycles, sure, left);
  SET(*counter, left);
  return verdict & 1;
}

// What runs in a parallel region is only counted, as its time is the region's.
__attribute__((noinline)) static int64_t begin_profiled(struct weft_site *site, int64_t cycles, int64_t standing) {
  int64_t token = choose(site, cycles, standing);
  struct weft_tally *tally = tally_of(site);
  if (!tally) return token;
  if (weft_rt_profile.regions > 0) {
    weft_rt_profile_brief(tally, WEFT_RAN_INSIDE);
    return token;
  }
  bool small = standing == WEFT_TOO_SMALL;
  unsigned weight = small ? weft_rt_profile_brief(tally, WEFT_RAN_SMALL) : weft_rt_profile_weight(tally, cycles);
  SET(tally->weight, weight);
  if (!weight) return token;
  uint64_t now = weft_rt_now_ns();
  SET(tally->began, now);
  return token & TOKEN_TIMED ? token : (int64_t)stamp(now) | token | TOKEN_PROFILED | (small ? TOKEN_SMALL : 0);
}

int64_t weft_rt_choose(struct weft_site *site, int64_t cycles, int64_t standing) {
  return weft_is_profiling() ? begin_profiled(site, cycles, standing) : choose(site, cycles, standing);
}
