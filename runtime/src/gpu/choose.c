// Each side's time is the model's estimate, scaled by what the clock has shown of it for this nest. The CPU is
// timed on every run that is not tiny, and the GPU, which has to be waited for, ever more rarely. So is the
// loser tried again.
//
// Moving data pays only if it is used again, which no one call can know. So this rents until the
// rent would have bought, as in the ski rental problem: a nest that the GPU would win with its data
// in place adds the gain that it forgoes to the session's credit, and moves when that covers the
// move. The whole process pays in the same way for starting the driver and for compiling kernels. A nest that the GPU
// loses may still run there to spare a download, until the debt has grown to the download's cost.
//
// A time loop whose count is known need not rent: it moves at once if the steps that are left will pay.
#include "choose.h"
#include "cost.h"
#include "driver.h"
#include "transfer.h"
#include "../system/system.h"

#include <string.h>

enum {
  // So many times a setup's cost must have been forgone. A program that ends just after it has lost that share.
  PATIENCE = 4,
  // So many times the cost must be in prospect, since the host may yet turn out to touch the data in each step.
  PROSPECT = 3,
  UNTIMED_GPU = 2, // the model gives the card's peak, which few kernels reach
  SCALAR_CPU = 16,
  FIRST_TRIAL = 32, // the winner runs for so many times a trial's cost, and then twice as long after each
  MOST_TRIALS = 24,
  LEAST_TIMED = 1000, // nanoseconds, as is the next
  BEYOND_NOISE = 100 * 1000 * 1000,
};

static const double MAX_CREDIT = 1e15;

static _Atomic int64_t setup_credit;

struct estimate {
  double modelled[2], time[2];
  double gain; // of the GPU over the CPU, were the data in place for each
  double repeats;
  struct weft_copies copies;
};

static double scale_of(const struct weft_choice *c, enum weft_side side) {
  double measured = c->history.scale[side];
  if (measured > 0 || side == WEFT_CPU) return measured > 0 ? measured : 1;
  // What scalar code cannot explain of the CPU's time is work that the model has missed, on either side.
  return UNTIMED_GPU * weft_greater(c->history.scale[WEFT_CPU] / SCALAR_CPU, 1);
}

static double margin_of(const struct estimate *cost) { return cost->gain + cost->copies.fetch - cost->copies.move; }

// Returns false if the GPU cannot have the nest, or is not worth a thought.
static bool estimate(struct estimate *cost, struct weft_session *session, const struct weft_choice *c, struct weft_evaluation *e) {
  weft_rt_evaluate(session, e);
  *cost = (struct estimate){.repeats = weft_is_empty(e->values[c->repeats]) ? 1 : (double)e->values[c->repeats].lo};
  for (enum weft_side side = WEFT_CPU; side <= WEFT_GPU; side++) {
    cost->modelled[side] = weft_rt_running_time(side, c, e->values);
    cost->time[side] = cost->modelled[side] * scale_of(c, side);
  }
  cost->gain = cost->time[WEFT_CPU] - cost->time[WEFT_GPU];
  if (cost->gain <= 0 && !session->mirrors && !c->history.runs_on_gpu) return false;
  if (cost->time[WEFT_GPU] > MAX_CREDIT || !weft_rt_copying_time(&cost->copies, session, c, e)) return false;
  cost->gain -= cost->copies.waits;
  return true;
}

static bool pays_for_copies(const struct estimate *cost, double credit) {
  return cost->gain <= 0 ? margin_of(cost) + weft_lesser(credit, 0) > 0 : margin_of(cost) + weft_greater(credit, 0) >= 0;
}

// What the gain of this run leaves of a setup's cost.
static double unpaid(const struct estimate *cost, double setup) { return weft_greater(setup - weft_greater(margin_of(cost), 0), 0); }

static bool pays_for_setup(const struct estimate *cost, double setup) { return PATIENCE * unpaid(cost, setup) <= (double)setup_credit; }

// Only a nest's first move may be a venture, so that one that fails is not repeated.
static bool is_worth_a_venture(const struct estimate *cost, const struct weft_choice *c, double setup) {
  double prospect = weft_greater(cost->gain, margin_of(cost)) * cost->repeats;
  return !c->history.runs_on_gpu && cost->repeats > 1 && prospect > PROSPECT * (setup + cost->copies.move);
}

static double credit_after(const struct estimate *cost, double credit, bool on_gpu) {
  if (!on_gpu) return cost->gain > 0 ? weft_greater(credit, 0) + cost->gain : cost->copies.fetch > 0 ? weft_greater(credit, 0) : credit;
  if (cost->gain <= 0) return credit + cost->gain;
  if (credit < 0) return weft_lesser(credit + cost->gain, 0);
  return credit + weft_lesser(margin_of(cost), 0);
}

// Marks the steps that the choice's figures depend on. The traffic may be too low without its scans.
static void mark_figures(bool *needed, const struct weft_choice *c) {
  memset(needed, 0, c->footprint.step_count);
  needed[c->work] = needed[c->depth] = needed[c->launches] = needed[c->doubles] = needed[c->scattered] = true;
  for (uint32_t i = c->footprint.step_count; i-- > 0;) {
    const struct weft_step *step = &c->footprint.steps[i];
    int operands = needed[i] ? weft_operand_count(step->op) : 0;
    if (operands > 0) needed[step->a] = true;
    if (operands > 1) needed[step->b] = true;
  }
}

// Tells whether the GPU can have the nest, and if so sets *winner.
static bool weigh(enum weft_side *winner, struct estimate *cost, struct weft_session *session, const struct weft_choice *c,
                  const int64_t *args) {
  bool needed[c->footprint.step_count + 1];
  mark_figures(needed, c);
  WEFT_EVALUATION(e, &c->footprint, args);
  e.needed = needed;
  double credit = (double)session->credit, setup = weft_rt_setup_time(c);
  if (!estimate(cost, session, c, &e)) return false;
  // Long scans that only locate data wait until the nest would pay even if they found nothing.
  if (e.unscanned && ((pays_for_copies(cost, credit) && pays_for_setup(cost, setup)) || is_worth_a_venture(cost, c, setup))) {
    e.needed = NULL;
    if (!estimate(cost, session, c, &e)) return session->credit = 0, false;
  }
  bool pays = pays_for_copies(cost, credit), paid = pays && pays_for_setup(cost, setup);
  bool on_gpu = paid || is_worth_a_venture(cost, c, setup);
  if (on_gpu && !weft_rt_driver_started()) { // the card itself may be slower than was assumed
    if (!weft_rt_driver_ready()) return false;
    return weigh(winner, cost, session, c, args);
  }
  if (paid && setup > 0) { // the credit that started the driver goes on to pay for the first kernels
    setup_credit -= (int64_t)(PATIENCE * unpaid(cost, setup));
  } else if (pays && !on_gpu) { // in a session that has been here before, the data would be in place by now
    setup_credit += (int64_t)weft_lesser(weft_greater(margin_of(cost), credit > 0 ? cost->gain : 0), PATIENCE * setup);
  }
  if (paid || !on_gpu) session->credit = (int64_t)weft_lesser(credit_after(cost, credit, on_gpu), MAX_CREDIT);
  *winner = on_gpu ? WEFT_GPU : WEFT_CPU;
  return true;
}

// A side that loses on its running time may have been timed at a bad moment.
static bool is_trial_due(struct weft_history *h, const struct estimate *cost, enum weft_side winner) {
  if (!h->runs_on_gpu || (cost->gain > 0) != (winner == WEFT_GPU) || h->trials >= MOST_TRIALS) return false;
  // On the GPU a trial must move the data, and on the CPU it must be brought back and moved again.
  double price = cost->time[!winner] + (winner == WEFT_GPU ? 2 * cost->copies.fetch : cost->copies.move);
  double spent = h->spent + cost->time[winner];
  bool due = spent > price * FIRST_TRIAL * (1 << h->trials);
  h->spent = due ? 0 : (float)spent;
  h->trials += due;
  return due;
}

static _Thread_local struct {
  const struct weft_choice *choice;
  enum weft_side side;
  double modelled;
  uint64_t start;
} timing;

// The time that has passed, but for large copies and for compiling.
static uint64_t running_clock(enum weft_side side) {
  if (side == WEFT_GPU) (void)WEFT_TRY("timing a loop", cuCtxSynchronize, );
  return weft_rt_now_ns() - weft_rt_gpu_overhead;
}

int64_t weft_rt_choose_side(struct weft_session *session, struct weft_choice *choice, const int64_t *args) {
  struct weft_history *h = &choice->history;
  struct estimate cost;
  enum weft_side side = WEFT_CPU;
  bool possible = weigh(&side, &cost, session, choice, args), clocked = weft_may_time();
  bool trial = clocked && possible && is_trial_due(h, &cost, side), timed = cost.time[WEFT_CPU] >= LEAST_TIMED || trial;
  if (trial) side = !side;
  if (side == WEFT_GPU) {
    uint32_t runs = h->runs_on_gpu < UINT32_MAX ? ++h->runs_on_gpu : UINT32_MAX;
    timed = trial || (runs > 1 && !(runs & (runs - 1))); // the first run also allocates
  }
  int64_t answer = side == WEFT_GPU ? WEFT_ON_GPU : 0;
  if (!clocked || !timed || cost.modelled[side] <= 0) return answer;
  timing.choice = choice, timing.side = side, timing.modelled = cost.modelled[side], timing.start = running_clock(side);
  return answer | WEFT_TIMED;
}

void weft_rt_stop_timing(struct weft_choice *choice) {
  if (timing.choice != choice) return; // a nest inside it has been timed since
  timing.choice = NULL;
  double time = (double)(running_clock(timing.side) - timing.start), scale = time / timing.modelled;
  double before = scale_of(choice, timing.side);
  // Noise only ever adds time. So a run that was shorter than expected is believed at once, as is a long one, and any other by degrees.
  if (scale > before && time < BEYOND_NOISE) scale = (before + weft_lesser(scale, 4 * before)) / 2;
  choice->history.scale[timing.side] = (float)scale;
}
