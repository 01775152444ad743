// The choice between the CPU and the GPU.
//
// Moving data pays only if it is used again, which no one call can know. So this rents until the
// rent would have bought, as in the ski rental problem: a nest that the GPU would win with its data
// in place adds the gain that it forgoes to the session's credit, and moves when that covers the
// move. The driver's start-up is paid for in the same way, by the whole process. A nest that the GPU
// loses may still run there to spare a download, until the debt has grown to the download's cost.
#include "driver.h"
#include "eval.h"
#include "launch.h"
#include "session.h"
#include "managed_heap.h"

#include <string.h>

// In nanoseconds. They are plausible for a data-centre card on PCIe, and none has been measured.
static const double CPU_INSTRUCTION = 0.15;   // on one worker
static const double GPU_INSTRUCTION = 0.0005; // with the card full
static const double THREAD_INSTRUCTION = 4;   // in one thread of it
static const double LAUNCH = 5e3;
static const double WAIT = 1e4; // for a copy, however small, or for a kernel on managed memory
static const double COPIED_BYTE = 0.1;
static const double TWINNED_BYTE = 0.25; // on top of that, each way
static const double SCANNED_ELEMENT = 0.5;
static const double START_UP = 2.5e8;

static const int64_t LARGEST_CARD = INT64_C(1) << 38; // until the driver can be asked
static const double MAX_CREDIT = 1e15;

static _Atomic int64_t start_up_credit;

struct estimate {
  double gain;  // of the GPU over the CPU, were the data in place for each
  double move;  // putting it in place for the GPU, and bringing back what that will dirty
  double fetch; // putting it in place for the CPU
};

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

static double middle(struct weft_range r) {
  return weft_is_empty(r) ? 0 : (greater((double)r.lo, 0) + greater((double)r.hi, 0)) / 2;
}

static double gain_in_place(const struct weft_choice *c, const struct weft_range *values) {
  struct weft_range known = values[c->work];
  if (known.hi == INT64_MAX) known.hi = known.lo;
  double work = middle(known), launches = greater(middle(values[c->launches]), 1);
  double gpu = launches * LAUNCH + greater(work * GPU_INSTRUCTION, lesser(middle(values[c->depth]), work) * THREAD_INSTRUCTION);
  return work * CPU_INSTRUCTION / (double)weft_rt_workers() - gpu;
}

struct presence {
  int64_t valid, dirty;
};

static struct presence presence_in(const struct weft_session *session, struct weft_extent e) {
  struct presence p = {0};
  WEFT_EACH_MIRROR(m, session, e) {
    WEFT_EACH_INSIDE(part, &m->valid, e) p.valid += weft_length(part);
    WEFT_EACH_INSIDE(part, &m->dirty, e) p.dirty += weft_length(part);
  }
  return p;
}

static double copy_time(int64_t bytes, bool twinned) {
  return bytes > 0 ? WAIT + (double)bytes * (COPIED_BYTE + (twinned ? TWINNED_BYTE : 0)) : 0;
}

static void add_copies(struct estimate *cost, const struct weft_session *session, struct weft_access a) {
  struct weft_extent sent = a.dense ? a.read : weft_reach(a);
  bool twinned = !a.dense && weft_any(a.written);
  cost->move += copy_time(weft_length(sent) - presence_in(session, sent).valid, twinned) +
                copy_time(weft_length(a.written) - presence_in(session, a.written).dirty, twinned);
  cost->fetch += copy_time(presence_in(session, weft_reach(a)).dirty, twinned);
}

// Returns false if the nest does not fit on the card.
static bool estimate(struct estimate *cost, struct weft_session *session, const struct weft_choice *c,
                     struct weft_evaluation *e) {
  weft_rt_evaluate(session, e);
  *cost = (struct estimate){.gain = gain_in_place(c, e->values), .move = (double)e->unscanned * SCANNED_ELEMENT};
  if (cost->gain <= 0 && !session->mirrors) return true; // nothing can make up for that
  int64_t memory = weft_rt_driver_started() ? (int64_t)weft_rt_card.memory : LARGEST_CARD;
  bool waits = false;
  for (uint32_t i = 0; i < c->footprint.area_count; i++) {
    struct weft_access a = weft_rt_access(e, i);
    if (!weft_plausible(weft_reach(a), memory)) return false;
    if (weft_managed_share(weft_reach(a)) == WEFT_ALL) {
      // Its pages move too, but which side has them is not known. Each launch is waited for.
      waits = true;
    } else {
      add_copies(cost, session, a);
    }
  }
  if (waits) cost->gain -= WAIT * greater(middle(e->values[c->launches]), 1);
  return true;
}

static bool favours_gpu(struct estimate cost, double credit) {
  double margin = cost.gain + cost.fetch - cost.move;
  if (cost.gain <= 0) return margin + lesser(credit, 0) > 0;
  return margin + greater(credit, 0) >= 0 && (weft_rt_driver_started() || margin + (double)start_up_credit >= START_UP);
}

static double credit_after(struct estimate cost, double credit, bool on_gpu) {
  if (!on_gpu) return cost.gain > 0 ? greater(credit, 0) + cost.gain : cost.fetch > 0 ? greater(credit, 0) : credit;
  if (cost.gain <= 0) return credit + cost.gain;
  if (credit < 0) return lesser(credit + cost.gain, 0);
  return credit + lesser(cost.gain + cost.fetch - cost.move, 0);
}

// Marks the steps that the choice's figures depend on.
static void mark_figures(bool *needed, const struct weft_choice *c) {
  memset(needed, 0, c->footprint.step_count);
  needed[c->work] = needed[c->depth] = needed[c->launches] = true;
  for (uint32_t i = c->footprint.step_count; i-- > 0;) {
    const struct weft_step *step = &c->footprint.steps[i];
    int operands = needed[i] ? weft_operand_count(step->op) : 0;
    if (operands > 0) needed[step->a] = true;
    if (operands > 1) needed[step->b] = true;
  }
}

bool weft_rt_gpu_pays(struct weft_session *session, const struct weft_choice *choice, const int64_t *args) {
  bool needed[choice->footprint.step_count + 1];
  mark_figures(needed, choice);
  WEFT_EVALUATION(e, &choice->footprint, args);
  e.needed = needed;
  struct estimate cost;
  double credit = (double)session->credit;
  if (!estimate(&cost, session, choice, &e)) return false;
  // Long scans that only locate data wait until the nest would pay even if they found nothing.
  if (e.unscanned && favours_gpu(cost, credit)) {
    e.needed = NULL;
    if (!estimate(&cost, session, choice, &e)) return session->credit = 0, false;
  }
  bool on_gpu = favours_gpu(cost, credit);
  session->credit = (int64_t)lesser(credit_after(cost, credit, on_gpu), MAX_CREDIT);
  if (!on_gpu && cost.gain > 0 && !weft_rt_driver_started()) start_up_credit += (int64_t)lesser(cost.gain, START_UP);
  return on_gpu;
}
