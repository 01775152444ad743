// Scratch blocks are distinct and used again, and the test of rows agrees with comparing all pairs.
#include "process.h"

#include <errno.h>

static void use_blocks(uint64_t worker) {
  for (size_t round = 0; round < 200; round++) {
    size_t size = 1 + (round * 7919) % 100000;
    char *block = weft_rt_scratch(size);
    CHECK(block && (uintptr_t)block % 64 == 0);
    block[0] = block[size - 1] = (char)worker;
    sched_yield();
    CHECK(block[0] == (char)worker && block[size - 1] == (char)worker);
    weft_rt_release(block);
  }
}

static void check_blocks(void) {
  errno = EDOM;
  CHECK(!weft_rt_scratch(UINT64_MAX) && !weft_rt_scratch(UINT64_MAX / 4) && errno == EDOM);
  int *held[400]; // more than the runtime keeps track of
  for (int i = 0; i < 400; i++) *(held[i] = weft_rt_scratch(sizeof(int))) = i;
  for (int i = 0; i < 400; i++) CHECK(*held[i] == i), weft_rt_release(held[i]);
  for (int round = 0; round < 2; round++) {
    char *block = weft_rt_scratch(5 * MIB);
    CHECK((*block)++ == round);
    weft_rt_release(block);
  }
}

static void check_rows(void) {
  static char memory[4000], *rows[60];
  for (int round = 0; round < 2000; round++) {
    int count = round % 60;
    bool apart = true;
    for (int i = 0; i < count; i++) {
      rows[i] = memory + rand() % 3990;
      for (int j = 0; j < i; j++) apart &= labs(rows[i] - rows[j]) >= 3;
    }
    CHECK(weft_rt_apart(&(struct weft_span){(char *)rows, sizeof *rows, count, 0, 3, true}, 1) == apart);
  }
}

int main(void) {
  check_blocks();
  check_rows();
  on_every_worker(use_blocks);
}
