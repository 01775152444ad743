// What the caller of a fine loop learns, on a simulated clock.
#define weft_rt_now_ns fake_now_ns
#include "../src/scheduler/fine.c"
#include "check.h"

static uint64_t now = 1;

uint64_t fake_now_ns(void) { return now; }

static void first(void *ctx, uint64_t lo, uint64_t hi) { (void)ctx, (void)lo, (void)hi; }

// Runs a loop in which each of two workers has so much to do, and the second starts late.
static struct weft_sharing run(uint64_t count, int64_t share_ns, int64_t delay_ns) {
  struct weft_sharing sharing = weft_rt_fine_begin(first, count);
  int64_t moved = share_ns * sharing.skew / (2 * WEFT_FULL_SKEW), own = share_ns + moved, other = delay_ns + share_ns - moved;
  now += own > other ? own : other;
  if (sharing.began) weft_rt_fine_learn(&sharing, own < other);
  return sharing;
}

static struct weft_sharing settle(uint64_t count, int64_t share_ns, int64_t delay_ns) {
  for (int i = 0; i < 5000; i++) run(count, share_ns, delay_ns);
  return run(count, share_ns, delay_ns);
}

// Runs a loop of spawns with so much work, and reports whether it began alone.
static bool run_spawns(int64_t work_ns) {
  struct weft_solo solo = weft_rt_fine_begin_solo(first, 4);
  if (!solo.loop) {
    run(4, work_ns / 2, 800);
    return false;
  }
  now += work_ns;
  weft_rt_fine_end_solo(&solo);
  return true;
}

static int count_solos(int runs, int64_t work_ns) {
  int solos = 0;
  for (int i = 0; i < runs; i++) solos += run_spawns(work_ns);
  return solos;
}

int main(void) {
  CHECK(!run_spawns(100) && count_solos(1000, 100) > 950);
  CHECK(run_spawns(1500) && count_solos(1000, 100) == 1000);
  CHECK(count_solos(10000, 5000) < 20);
  count_solos(1000, 100);
  CHECK(run_spawns(1000000) && count_solos(10000, 100) == 0 && count_solos(10000, 100) > 0);

  CHECK(!run(1000, 3200, 800).brief && run(1000, 3200, 800).skew == 0);
  struct weft_sharing late = settle(1000, 3200, 800);
  CHECK(late.brief && abs(late.skew - WEFT_FULL_SKEW / 4) <= 1);
  CHECK(weft_rt_fine_begin(mark, 1000).skew == late.skew && !weft_rt_fine_begin(mark, 1000).brief);
  CHECK(abs(settle(1000, 3200, -800).skew + WEFT_FULL_SKEW / 4) <= 1);
  CHECK(settle(1000, 100, 5000).skew == WEFT_FULL_SKEW);

  for (int i = 0; i < RUNS_PER_SAMPLE; i++) run(1000, 1000000, 800);
  CHECK(!run(1000, 1000000, 800).brief);
  CHECK(settle(1000, 1000000, 800).skew == 0);
  CHECK(run(2000, 3200, 800).skew == 0);
}
