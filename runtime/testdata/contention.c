// When a worker backs off, on a simulated clock and CPU.
#define weft_rt_now_ns fake_now_ns
#define weft_rt_thread_usage fake_usage
#include "../src/scheduler/contention.c"
#include "check.h"

enum { MS = 1000 * 1000 };

static uint64_t now = 1;
static struct weft_usage usage;
static struct weft_contention contention;

uint64_t fake_now_ns(void) { return now; }
struct weft_usage fake_usage(void) { return usage; }

// Runs for a while, is off the CPU for a while, and then sleeps through any back-off, which it returns.
static uint64_t back_off_after(uint64_t ran, uint64_t lost, long *reason) {
  now += ran + lost;
  usage.cpu_ns += ran;
  ++*reason;
  uint64_t ns = weft_rt_contention_back_off(&contention);
  now += ns;
  weft_rt_contention_resume(&contention);
  return ns;
}

int main(void) {
  weft_rt_contention_resume(&contention);
  CHECK(back_off_after(MS, MS / 10, &usage.preemptions) == 0);
  CHECK(back_off_after(100 * MS, 3 * MS, &usage.preemptions) == 0);
  CHECK(back_off_after(MS, 50 * MS, &usage.waits) == 0);
  for (uint64_t want = MS; want <= 256 * MS; want *= 4) CHECK(back_off_after(3 * MS, 3 * MS, &usage.preemptions) == want);
  CHECK(back_off_after(3 * MS, 3 * MS, &usage.preemptions) == 256 * MS);
  CHECK(back_off_after(100 * MS, 0, &usage.preemptions) == 0);
  CHECK(back_off_after(MS, 3 * MS, &usage.preemptions) == MS);
}
