// Times the original and the new version on slices of one run. Each gets two, of which the first only moves the data
// to the caches that will use it, and wakes the workers.

#include "../abi.h"
#include "../system/system.h"

enum { SLICES = 128, LEAST_ITERATIONS = 4, LEAST_NS = 8000 };
enum { MOST_PERCENT = 85 }; // of the original's time, since one slice is a rough measure
enum { STEP, STARTED, ORIGINAL_NS, DONE };
enum { WARM_ORIGINAL, TIME_ORIGINAL, WARM_NEW, TIME_NEW, DECIDE, OVER };

int64_t weft_rt_next_slice(int64_t words[WEFT_SLICES_WORDS], int64_t iterations) {
  int64_t now = (int64_t)weft_rt_now_ns(), ns = now - words[STARTED], length = iterations / SLICES, step = words[STEP];
  if (step == WARM_NEW) words[ORIGINAL_NS] = ns;
  if (step == OVER || (step == DECIDE && 100 * ns > MOST_PERCENT * words[ORIGINAL_NS])) return 0;
  // Short runs say little by themselves, but there are many of them for the chooser to go by.
  if (step == DECIDE || length < LEAST_ITERATIONS || (step == WARM_NEW && ns < LEAST_NS)) {
    words[STEP] = OVER;
    return 2 * (iterations - words[DONE]) + 1;
  }
  words[STEP]++;
  words[STARTED] = now;
  words[DONE] += length;
  return 2 * length + (step >= WARM_NEW);
}
