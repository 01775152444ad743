// The shapes of launches, and the cost model.
#include "../src/gpu/driver.h"
#include "../src/gpu/shape.h"
#include "gpu.h"

static struct weft_limits card = {.processors = 100, .threads = 1024};

struct request {
  int64_t counts[3], threads[3], shared; // it is for teams if it names threads
};

static const char *shape_of(struct request r) {
  static char text[100];
  struct weft_kernel k = {.flags = r.threads[0] ? WEFT_TEAMS : 0, .counts = {0, 1, 2}, .threads = {3, 4, 5}, .shared = 6};
  struct weft_range values[7] = {[6] = {0, r.shared}};
  for (int i = 0; i < 3; i++) values[i].hi = r.counts[i], values[3 + i].hi = r.threads[i];
  struct weft_shape s;
  if (!weft_rt_choose_shape(&s, &k, values, card)) return "none";
  sprintf(text, "%ux%ux%u of %ux%ux%u", s.grid[0], s.grid[1], s.grid[2], s.block[0], s.block[1], s.block[2]);
  return text;
}

#define SHAPE(want, ...) CHECK(strcmp(shape_of((struct request){.counts = __VA_ARGS__}), want) == 0)

static void shapes(void) {
  const int64_t huge = INT64_MAX - 1;
  SHAPE("3907x1x1 of 256x1x1", {1000000, 1, 1});
  SHAPE("16x250x1 of 64x4x1", {1000, 1000, 1});
  SHAPE("1x1563x1 of 4x64x1", {3, 100000, 1});
  SHAPE("1x1x1563 of 1x1x64", {1, 1, 100000});
  SHAPE("313x1x1 of 32x1x1", {10000, 1, 1});
  SHAPE("2147483647x65535x65535 of 64x4x1", {huge, huge, huge});
  SHAPE("800x1x1 of 256x1x1", {INT64_MAX, -1, 0});
  SHAPE("7x65535x1 of 32x32x1", {7, 100000, 1}, .threads = {32, 32, 1}, .shared = 48 << 10);
  SHAPE("7x1x1 of 1024x1x1", {7, 1, 1}, .threads = {huge, huge, 1});
  SHAPE("none", {7, 1, 1}, .threads = {1, 1, 128});
  card.static_shared = 1;
  SHAPE("none", {7, 1, 1}, .threads = {32, 1, 1}, .shared = 48 << 10);
  card.threads = 384;
  SHAPE("7x1x1 of 32x12x1", {7, 1, 1}, .threads = {32, 32, 1});
  card.threads = 128;
  SHAPE("none", {7, 1, 1}, .threads = {16, 16, 1});
  SHAPE("7813x1x1 of 128x1x1", {1000000, 1, 1});
}

// These assume one worker.
enum { BIG = 8 << 20 };
static byte big[BIG];
static struct weft_choice choice = {FOOTPRINT, WORK, ONE, ONE, false};

static struct call claiming(int64_t work, int64_t bytes) {
  struct call c = adding(big, big, 2, bytes - 1, 1);
  c.args[WORK] = work;
  return c;
}

// How many times in a row the nest is turned down, up to a limit.
static int refusals(struct weft_session *session, struct call c, int limit) {
  int count = 0;
  while (count < limit && !weft_rt_gpu_wanted(session, &choice, c.args)) count++;
  return count;
}

static void time_loop(void) {
  struct weft_session session = {0};
  struct call streaming = claiming(BIG, BIG), tiny = claiming(100, BIG);
  CHECK(refusals(&session, tiny, 1000) == 1000 && !session.credit);
  for (int i = 0; i < 1000; i++) CHECK(refusals(&(struct weft_session){0}, streaming, 1) == 1);
  int rented = refusals(&session, streaming, 100);
  CHECK(rented > 0 && rented < 10 && run(&session, streaming));
  for (int i = 0; i < 100; i++) CHECK(refusals(&session, streaming, 1) == 0);
  // A tiny nest follows the data, but not for ever.
  int followed = 0;
  while (followed < 10000 && refusals(&session, tiny, 1) == 0) followed++;
  CHECK(followed > 10 && followed < 10000);
}

static void bad_fits(void) {
  struct weft_session session = {0};
  struct call heavy = claiming(INT64_C(1) << 40, BIG), wild = heavy;
  wild.args[READ_HI] = INT64_MAX;
  CHECK(refusals(&session, heavy, 1) == 0 && refusals(&session, wild, 10) == 10);
  choice.depth = WORK;
  CHECK(refusals(&session, heavy, 10) == 10);
  choice.depth = ONE, choice.launches = WORK;
  CHECK(refusals(&session, heavy, 10) == 10);
  choice.always = true;
  CHECK(refusals(&session, heavy, 1) == 0);
}

static void start_up(void) {
  struct weft_session session = {0};
  struct call c = claiming(100 * BIG, 1000);
  CHECK(refusals(&session, c, 1) == 1 && !weft_rt_driver_started());
  CHECK(refusals(&session, c, 100) < 100 && weft_rt_driver_started());
}

// A scan that has been made is remembered, and so opens the session.
static void lazy_scans(void) {
  struct weft_step program[] = {ARG(0), ARG(1), ARG(2), {WEFT_BETWEEN, .b = 1}, {WEFT_LOAD, 1, .a = 3, .k = 1},
                                {WEFT_ADD, .b = 4}, {.op = WEFT_EMPTY}};
  struct weft_choice gather = {{program, &(struct weft_area){5, 6, 6}, LENGTH(program), 1}, 2, 6, 6, false};
  struct weft_session session = {0};
  int64_t args[] = {address(big), address(big) + BIG - 1, BIG};
  CHECK(!weft_rt_gpu_wanted(&session, &gather, args) && !session.mirrors);
  args[2] = INT64_C(1) << 40;
  CHECK(weft_rt_gpu_wanted(&session, &gather, args) && session.mirrors);
  weft_rt_gpu_end(&session);
  gather.work = 4; // now the work depends on it
  CHECK(!weft_rt_gpu_wanted(&session, &gather, args) && session.mirrors);
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct test tests[] = {
      {"shapes", shapes}, {"time-loop", time_loop}, {"bad-fits", bad_fits}, {"lazy-scans", lazy_scans}, {"+start-up", start_up},
  };
  return run_test(tests, LENGTH(tests), argv);
}
