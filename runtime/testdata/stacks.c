// Workers have the stack that their caller has, though they were started for a caller with less.
#include "process.h"

#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>
#include <ucontext.h>

const char weft_rt_sets_stack_limit;

enum { FRAME = 40 * MIB, STACK = FRAME + MIB };

static void use_stack(uint64_t i) {
  volatile char frame[FRAME];
  for (size_t at = sizeof frame; at; at -= 32 << 10) frame[at - 1] = (char)i;
}

static void go_deep(void) { on_every_worker(use_stack); }

static void stay_shallow(void) {
  static char marks[1000];
  parallel_for(mark, marks, sizeof marks, 0);
  CHECK(marks[0] == 1 && marks[999] == 1);
}

static void *call(void *run) {
  ((void (*)(void))run)();
  return NULL;
}

static void on_thread(size_t stack, void (*run)(void)) {
  pthread_attr_t attr;
  pthread_t thread;
  CHECK(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, stack));
  CHECK(!pthread_create(&thread, &attr, call, (void *)run) && !pthread_join(thread, NULL));
}

static void large_thread(void) { on_thread(STACK, go_deep); }
static void small_thread(void) { on_thread((size_t)PTHREAD_STACK_MIN, stay_shallow); }

static void coroutine(void) {
  ucontext_t own, other;
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = malloc(STACK), .ss_size = STACK};
  other.uc_link = &own;
  makecontext(&other, go_deep, 0);
  swapcontext(&own, &other);
}

static void raised_limit(void) {
  struct rlimit limit;
  CHECK(!getrlimit(RLIMIT_STACK, &limit));
  limit.rlim_cur = limit.rlim_max;
  CHECK(!setrlimit(RLIMIT_STACK, &limit));
  go_deep();
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  on_every_worker(nothing);
  return run_named(
      (struct check[]){
          {"large-thread", large_thread}, {"coroutine", coroutine}, {"small-thread", small_thread}, {"raised-limit", raised_limit}, {0}},
      argv);
}
