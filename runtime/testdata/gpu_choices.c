// The shapes of launches, and the cost model.
#include "../src/gpu/driver.h"
#include "../src/gpu/shape.h"
#include "../src/gpu/transfer.h"
#include "gpu.h"

static struct weft_limits card = {.processors = 100, .threads = 1024};

struct request {
  int64_t counts[3], threads[3], shared; // it is for teams if it names threads
  uint16_t flags;
};

static const char *shape_of(struct request r) {
  static char text[100];
  struct weft_kernel k = {.flags = r.flags | (r.threads[0] ? WEFT_TEAMS : 0), .counts = {0, 1, 2}, .threads = {3, 4, 5}, .shared = 6};
  struct weft_range values[7] = {[6] = {0, r.shared}};
  for (int i = 0; i < 3; i++) values[i].hi = r.counts[i], values[3 + i].hi = r.threads[i];
  struct weft_shape s;
  if (!weft_rt_suits(&k, values, card.processors) || !weft_rt_choose_shape(&s, &k, values, card)) return "none";
  sprintf(text, "%ldx%ldx%ld of %ux%ux%u", (long)s.grid[0], (long)s.grid[1], (long)s.grid[2], s.block[0], s.block[1], s.block[2]);
  return text;
}

#define SHAPE(want, ...) CHECK(strcmp(shape_of((struct request){.counts = __VA_ARGS__}), want) == 0)

static void shapes(void) {
  const int64_t huge = INT64_MAX - 1;
  SHAPE("3907x1x1 of 256x1x1", {1000000, 1, 1});
  SHAPE("4294967296x1x1 of 256x1x1", {INT64_C(1) << 40, 1, 1});
  SHAPE("8x500x1 of 128x2x1", {1000, 1000, 1});
  SHAPE("1x1563x1 of 4x64x1", {3, 100000, 1});
  SHAPE("1x1x1563 of 1x1x64", {1, 1, 100000});
  SHAPE("313x1x1 of 32x1x1", {10000, 1, 1});
  SHAPE("none", {INT64_MAX, 1, 1});
  SHAPE("800x1x1 of 256x1x1", {INT64_MAX, -1, 0}, .flags = WEFT_STRIDED);
  SHAPE("1x50000x1 of 128x2x1", {huge, 100000, 1}, .flags = WEFT_STRIDED);
  SHAPE("none", {7, 7, 1}, .threads = {256, 1, 1}, .flags = WEFT_FILLS_CARD);
  SHAPE("9x9x1 of 256x1x1", {9, 9, 1}, .threads = {256, 1, 1}, .flags = WEFT_FILLS_CARD);
  SHAPE("7x100000x1 of 32x32x1", {7, 100000, 1}, .threads = {32, 32, 1}, .shared = 48 << 10);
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

static void slices_cover_the_grid_once(void) {
  for (int trial = 0; trial < 300; trial++) {
    struct weft_shape shape = {.grid = {1 + below(5), trial ? 1 + below(5) : 70000, 1 + below(5)}};
    int64_t blocks = shape.grid[0] * shape.grid[1] * shape.grid[2], most;
    byte *runs = calloc(blocks, 1);
    for (struct weft_slice s = {0}; weft_rt_next_launch(&s, &shape, most = trial ? 1 + below(60) : INT64_MAX);) {
      CHECK((int64_t)s.size[0] * s.size[1] * s.size[2] <= most && s.size[1] <= 65535);
      for (int64_t z = s.first[2]; z < s.first[2] + s.size[2]; z++)
        for (int64_t y = s.first[1]; y < s.first[1] + s.size[1]; y++)
          for (int64_t x = s.first[0]; x < s.first[0] + s.size[0]; x++) runs[(z * shape.grid[1] + y) * shape.grid[0] + x]++;
    }
    CHECK(all_are(runs, blocks, 1));
    free(runs);
  }
}

// These assume one worker, and the simulator's card of four processors.
enum { BIG = 8 << 20 };
static byte big[BIG];
static struct weft_choice choice = CHOICE;

static struct call claiming(int64_t work, int64_t bytes) {
  struct call c = adding(big, big, 2, bytes - 1, 1);
  c.args[WORK] = work;
  return c;
}

// How many times in a row the nest is turned down, up to a limit.
static int refusals(struct weft_session *session, struct call c, int limit) {
  int count = 0;
  while (count < limit && !(weft_rt_gpu_choose(session, &choice, c.args) & WEFT_ON_GPU)) count++;
  return count;
}

static void time_loop(void) {
  struct weft_session session = {0};
  struct call streaming = claiming(10 * BIG, BIG), tiny = claiming(100, BIG);
  CHECK(refusals(&session, tiny, 1000) == 1000 && !session.credit);
  for (int i = 0; i < 1000; i++) CHECK(refusals(&(struct weft_session){0}, streaming, 1) == 1);
  int rented = refusals(&session, streaming, 100);
  CHECK(rented > 0 && rented < 10 && run(&session, streaming));
  weft_rt_time_to_copy_byte = 0; // the simulator's is not to count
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
  choice.depth = ONE, choice.scattered = WORK;
  CHECK(refusals(&session, heavy, 10) == 10);
  choice.scattered = NONE, choice.launches = WORK;
  CHECK(refusals(&session, heavy, 10) == 10);
  choice.always = true;
  CHECK(refusals(&session, heavy, 1) == 0);
}

static void start_up(void) {
  struct weft_session session = {0};
  struct call c = claiming(INT64_C(1000) * BIG, 1000);
  CHECK(refusals(&session, c, 1) == 1 && !weft_rt_driver_started());
  CHECK(refusals(&session, c, 100) < 100 && weft_rt_driver_started());
}

static void known_steps(void) {
  struct call c = claiming(10 * BIG, BIG);
  choice.repeats = ADDEND;
  c.args[ADDEND] = 5;
  CHECK(refusals(&(struct weft_session){0}, c, 1) == 1);
  c.args[ADDEND] = 500;
  CHECK(refusals(&(struct weft_session){0}, c, 1) == 0 && refusals(&(struct weft_session){0}, c, 1) == 1);
}

// The credit for compiling is the whole process's.
static void compiling(void) {
  struct call c = claiming(100 * BIG, 1000);
  choice.kernels = 3;
  int rented = refusals(&(struct weft_session){0}, c, 1000);
  CHECK(rented > 3 && rented < 1000 && refusals(&(struct weft_session){0}, c, 1) == 0);
}

// The card does a 64th as much in double precision.
static void consumer_card(void) {
  struct weft_session session = {0};
  struct call heavy = claiming(INT64_C(1) << 40, 1000);
  CHECK(refusals(&session, heavy, 1) == 0);
  choice.doubles = WORK;
  CHECK(refusals(&session, heavy, 10) == 10);
}

static void watchdog(void) {
  struct weft_session session = {0};
  struct call c = claiming(INT64_C(1) << 50, 1000);
  choice.depth = ADDEND;
  c.args[ADDEND] = 1 << 20;
  CHECK(refusals(&session, c, 1) == 0);
  c.args[ADDEND] = INT64_C(1) << 32;
  CHECK(refusals(&session, c, 10) == 10);
}

// Returns how many of some runs go to the GPU, if each side takes so many nanoseconds. No real time need pass:
// what is taken from the overhead is added to the runtime's clock.
static int runs_on_gpu(int runs, uint64_t cpu_time, uint64_t gpu_time) {
  int count = 0;
  while (runs--) {
    int64_t answer = weft_rt_gpu_choose(&(struct weft_session){0}, &choice, claiming(INT64_C(1) << 36, 1000).args);
    count += answer & WEFT_ON_GPU;
    weft_rt_gpu_overhead -= answer & WEFT_ON_GPU ? gpu_time : cpu_time;
    if (answer & WEFT_TIMED) weft_rt_gpu_finish(&choice);
  }
  return count;
}

static void clock_corrects_the_model(void) {
  const uint64_t second = 1000 * 1000 * 1000;
  int tried = runs_on_gpu(2000, 100 * second, 400 * second);
  CHECK(tried >= 3 && tried < 20);
  runs_on_gpu(10000, 100 * second, 10 * second); // the card is free again
  CHECK(runs_on_gpu(1000, 100 * second, 10 * second) > 990);
  runs_on_gpu(50000, 2 * second, 10 * second); // and now the CPU
  CHECK(runs_on_gpu(1000, 2 * second, 10 * second) < 10);
}

// A scan that has been made is remembered, and so opens the session.
static void lazy_scans(void) {
  struct weft_step program[] = {ARG(0), ARG(1), ARG(2), {WEFT_BETWEEN, .b = 1}, {WEFT_LOAD, 1, .a = 3, .k = 1},
                                {WEFT_ADD, .b = 4}, {.op = WEFT_EMPTY}};
  struct weft_choice gather = {{program, &(struct weft_area){5, 6, 6}, LENGTH(program), 1}, .work = 2, .depth = 6, .launches = 6, .doubles = 6, .traffic = 6,
                               .scattered = 6, .repeats = 6};
  struct weft_session session = {0};
  int64_t args[] = {address(big), address(big) + BIG - 1, BIG};
  CHECK(!(weft_rt_gpu_choose(&session, &gather, args) & WEFT_ON_GPU) && !session.mirrors);
  args[2] = INT64_C(1) << 40;
  CHECK(weft_rt_gpu_choose(&session, &gather, args) & WEFT_ON_GPU && session.mirrors);
  weft_rt_gpu_end(&session);
  gather.work = 4; // now the work depends on it
  CHECK(!(weft_rt_gpu_choose(&session, &gather, args) & WEFT_ON_GPU) && session.mirrors);
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct test tests[] = {
      {"shapes", shapes}, {"time-loop", time_loop}, {"bad-fits", bad_fits}, {"lazy-scans", lazy_scans}, {"+start-up", start_up},
      {"slices", slices_cover_the_grid_once}, {"compiling", compiling}, {"known-steps", known_steps}, {"clock", clock_corrects_the_model},
      {"+consumer-card", consumer_card}, {"+watchdog", watchdog},
  };
  return run_test(tests, LENGTH(tests), argv);
}
