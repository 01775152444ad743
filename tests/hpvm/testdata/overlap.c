// Ends only if the second stage works on frame 0 while the first is inside frame 1.
#include <hpvm.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_int arrived;

static void meet(void) {
  for (arrived++; arrived < 2;) sched_yield();
}

static void first(long frame) {
  if (frame == 1) meet();
  __hpvm__return(1, frame);
}

static void second(long frame) {
  if (frame == 0) meet();
}

static void root(long frame) {
  void *a = __hpvm__createNodeND(0, first), *b = __hpvm__createNodeND(0, second);
  __hpvm__bindIn(a, 0, 0, 1);
  __hpvm__edge(a, b, 1, 0, 0, 1);
}

int main(void) {
  void *stream = __hpvm__launch(1, root, NULL);
  for (long frame = 0; frame < 2; frame++) __hpvm__push(stream, &frame);
  __hpvm__wait(stream);
  return arrived != 2;
}
