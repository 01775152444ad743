// The chooser, on a clock that only the simulated nests move. The argument names a check.
#define weft_rt_now_ns fake_now_ns
#include "../src/nest/choose.c"
#include "process.h"

#include <pthread.h>

static _Thread_local uint64_t now = UINT64_MAX - 5000000; // it soon wraps round
uint64_t fake_now_ns(void) { return now; }

struct nest {
  struct weft_site *site;
  double estimate;   // of the original, in nanoseconds
  double time[2];    // of each version, over the estimate
  bool unsure;
  double spread;     // sizes vary by up to this fraction
  int stall_one_in;  // so many runs, one loses its CPU for 4 ms
  int lose_one_in;   // so many runs, one never reports its end
  unsigned seed;
  double spent[2];
  long runs[2], timed;
};

static struct weft_site *new_site(void) {
  return memset(aligned_alloc(WEFT_SITE_ALIGN, WEFT_SITE_SIZE), 0, WEFT_SITE_SIZE);
}

static bool one_in(struct nest *n, int odds) { return odds && rand_r(&n->seed) % odds == 0; }

static void run_once(struct nest *n) {
  if (!n->site) n->site = new_site();
  double estimate = n->estimate * (1 + n->spread * rand_r(&n->seed) / RAND_MAX);
  int64_t token = weft_rt_choose(n->site, (int64_t)(estimate * 3.5), !n->unsure);
  double ns = estimate * n->time[token & 1];
  n->spent[token & 1] += ns, n->runs[token & 1]++;
  now += (uint64_t)ns + (one_in(n, n->stall_one_in) ? 4000000 : 0);
  if ((uint64_t)token <= 1) return;
  n->timed++;
  if (!one_in(n, n->lose_one_in)) weft_rt_chosen(n->site, token);
}

static double share(const struct nest *n, enum version v) { return n->spent[v] / (n->spent[ORIGINAL] + n->spent[NEW]); }

static struct nest *run(struct nest *n, long runs) {
  n->spent[ORIGINAL] = n->spent[NEW] = n->runs[ORIGINAL] = n->runs[NEW] = n->timed = 0;
  while (runs--) run_once(n);
  return n;
}

static const double estimates[] = {30, 1e3, 2e4, 3e5, 5e6, 1e9};
#define EACH_ESTIMATE(e) for (const double *e = estimates; e < estimates + sizeof estimates / sizeof *estimates; e++)

// Enough runs for several trials.
static long many(double estimate) { return estimate < 1e3 ? 400000 : estimate < 1e5 ? 100000 : 20000; }

static void converges(void) {
  EACH_ESTIMATE(e)
    for (double error = 0.25; error <= 4; error *= 2)
      for (enum version best = ORIGINAL; best <= NEW; best++) {
        struct nest n = {.estimate = *e, .time = {error, error}, .spread = 1};
        n.time[!best] *= 1.3;
        run(&n, many(*e) / 4);
        CHECK(share(run(&n, many(*e)), best) > 0.97); // it may hold a trial that was earned before
        CHECK(*e > 100 || n.timed < many(*e) / 100);
      }
  struct nest far_off = {.estimate = 1e4, .time = {2e6, 1e6}, .unsure = true};
  CHECK(share(run(&far_off, 1000), NEW) > 0.98);
}

static void ties(void) {
  EACH_ESTIMATE(e) {
    struct nest n = {.estimate = *e * 4, .time = {1, 0.99}};
    run(&n, many(*e) / 4);
    CHECK(share(run(&n, many(*e)), ORIGINAL) > 0.98);
  }
}

static void classes(void) {
  struct weft_site *site = new_site();
  struct nest small = {site, 1e4, {1, 2}, .spread = 0.5}, large = {site, 1e5, {1, 0.5}, .spread = 0.5};
  for (int i = 0; i < 20000; i++) run_once(&small), run_once(&large);
  CHECK(share(&small, ORIGINAL) > 0.98 && share(&large, NEW) > 0.98);
}

// The bound holds at every moment, and trials become rarer.
static void budget(void) {
  EACH_ESTIMATE(e)
    for (double error = 0.25; error <= 4; error *= 2) {
      struct nest n = {.estimate = *e < 1e3 ? 1e3 : *e, .time = {error, error / 20}};
      for (long i = 0; i < 400000; i++) run_once(&n), CHECK(share(&n, ORIGINAL) <= 0.02);
      CHECK(error < 4 || n.runs[ORIGINAL] > 0);
      CHECK(share(run(&n, 1000000), ORIGINAL) < 0.005);
    }
}

static void bad_guess(void) {
  struct nest slow = {.estimate = 1e9, .time = {1, 3}};
  CHECK(run(&slow, 100)->runs[NEW] <= DOUBTED_RUNS + 3);
  struct nest underestimated = {.estimate = 1e7, .time = {40, 10}};
  CHECK(run(&underestimated, 10)->runs[ORIGINAL] == 0);
  struct nest overestimated = {.estimate = 3e4, .time = {0.03, 0.08}, .unsure = true};
  CHECK(run(&overestimated, 1000)->runs[NEW] < 50);
  struct nest doubtful = {.estimate = 1e9, .time = {0.3, 0.6}, .unsure = true};
  CHECK(run(&doubtful, 10)->runs[NEW] == 2);
  struct nest cold = {.estimate = 1e9, .time = {1, 5}};
  run(&cold, 1)->time[NEW] = 0.5;
  CHECK(run(&cold, 10)->runs[ORIGINAL] == 0);
}

// Cheap and dear inputs alternate, under one estimate.
static void varying_work(void) {
  for (int phase = 0; phase < 2; phase++) {
    struct nest n = {.estimate = 1e6};
    for (int i = 0; i < 200; i++) {
      n.time[ORIGINAL] = (i + phase) % 2 ? 4 : 24, n.time[NEW] = n.time[ORIGINAL] / 2;
      run_once(&n);
    }
    CHECK(share(&n, NEW) > 0.9);
  }
}

static void drift(void) {
  EACH_ESTIMATE(e) {
    struct nest n = {.estimate = *e, .time = {1, 0.5}};
    run(&n, many(*e))->time[NEW] = 3;
    run(&n, 10 + (long)(3e6 / *e));
    CHECK(share(run(&n, many(*e)), ORIGINAL) > 0.98);
    n.time[NEW] = 0.5;
    run(&n, 4 * many(*e));
    CHECK(share(run(&n, many(*e)), NEW) > 0.98);
  }
}

static void noise(void) {
  EACH_ESTIMATE(e)
    for (enum version best = ORIGINAL; best <= NEW; best++) {
      struct nest n = {.estimate = *e, .time = {0.8, 0.8}, .spread = 3, .stall_one_in = 2 + (int)(2e7 / *e)};
      n.time[!best] *= 2;
      CHECK(share(run(&n, 4 * many(*e)), best) > 0.95);
    }
}

static void lost_tokens(void) {
  EACH_ESTIMATE(e) {
    struct nest n = {.estimate = *e, .time = {1, 2}, .lose_one_in = 2};
    CHECK(share(run(&n, many(*e)), ORIGINAL) > 0.98);
  }
}

// Sites that take turns share the thread's countdown, and each still notices a change.
static void many_sites(void) {
  struct nest nests[8];
  for (int i = 0; i < 8; i++) nests[i] = (struct nest){.estimate = 2048, .time = {1, 0.5}};
  for (int stage = 0; stage < 3; stage++) {
    for (int i = 0; i < 8; i++) run(&nests[i], 0)->time[NEW] = stage ? 2 : 0.5;
    for (int round = 0; round < 8 * 20000; round++) run_once(&nests[round % 8]);
  }
  for (int i = 0; i < 8; i++) CHECK(share(&nests[i], ORIGINAL) > 0.98);
}

static void *run_many(void *nest) { return run(nest, 50000); }

static void threads(void) {
  struct weft_site *site = new_site();
  struct nest nests[4];
  pthread_t ids[4];
  for (int i = 0; i < 4; i++) {
    nests[i] = (struct nest){site, 2e4, {1, 2}, .seed = i};
    CHECK(!pthread_create(&ids[i], NULL, run_many, &nests[i]));
  }
  for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
  run(nests, 50000);
  CHECK(share(run(nests, 50000), ORIGINAL) > 0.98);
}

static void policy(void) {
  for (int sure = 0; sure < 2; sure++) printf("%d ", (int)(weft_rt_choose(new_site(), 1000, sure) & 3));
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  return run_named((struct check[]){{"converges", converges}, {"ties", ties}, {"classes", classes}, {"budget", budget},
                                    {"bad-guess", bad_guess}, {"drift", drift}, {"noise", noise}, {"lost-tokens", lost_tokens},
                                    {"many-sites", many_sites}, {"threads", threads}, {"varying-work", varying_work},
                                    {"policy", policy}, {0}},
                   argv);
}
