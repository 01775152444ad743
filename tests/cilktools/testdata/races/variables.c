/* Variables that an optimiser would keep in registers, or drop. */
#include <cilk/cilk.h>
#include <unistd.h>

struct big { long words[8]; };
static struct big shared;
static volatile long sink;

static long sum(struct big copy) {
  cilk_spawn { copy.words[0] = 1; }
  cilk_sync;
  return copy.words[0] + copy.words[7];
}

__attribute__((const, noinline)) static int twice(int x) { return 2 * x; }

int main(void) {
  int unread, got[4];
  cilk_spawn { unread = 1; } // race
  unread = 2; // race
  for (int i = 0; i < 4; i++) // race
    cilk_spawn { got[i] = twice(3); } // race
  cilk_sync;
  cilk_for (int i = 0; i < 4; i++) got[i] = sum(shared);
  cilk_spawn { shared.words[7] = 1; } // race
  sink = sum(shared); // race
  _exit(0);
}
// report: the local variable 'unread'
// report: the local variable 'i'
