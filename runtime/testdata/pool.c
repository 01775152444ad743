// The life of the workers' threads, with the first argument naming what to check.
#include "process.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Threads start with the first loop, end when idle, return for the next, and outlive main briefly.
static void come_and_go(void) {
  CHECK(workers() > 1 && thread_count() == 1);
  on_every_worker(nothing);
  while (thread_count() > 1) usleep(10000);
  on_every_worker(nothing);
  pthread_exit(NULL);
}

static _Thread_local volatile char ballast[4 * MIB];

static void use_stack(uint64_t i) {
  volatile char frame[30 * MIB];
  for (size_t at = sizeof frame; at; at -= 4096) frame[at - 1] = ballast[i];
}

static void deep_stacks(void) {
  struct rlimit limit;
  CHECK(!getrlimit(RLIMIT_STACK, &limit));
  limit.rlim_cur = 31 * MIB;
  CHECK(!setrlimit(RLIMIT_STACK, &limit));
  on_every_worker(use_stack);
}

static void no_room_for_threads(void) {
  CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){40 * MIB, 40 * MIB}));
  errno = 0;
  static char marks[1000];
  for (int round = 0; round < 100; round++) parallel_for(mark, marks, sizeof marks, 0);
  CHECK(errno == 0 && thread_count() < (int)workers());
  for (size_t i = 0; i < sizeof marks; i++) CHECK(marks[i] == 100);
}

// The caller falls asleep at the join, and is then needed for a loop inside the last iteration.
static void late_inner_loop(uint64_t i) {
  if (i != workers() - 1) return;
  usleep(20000);
  on_every_worker(nothing);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  if (!strcmp(argv[1], "come-and-go")) come_and_go();
  else if (!strcmp(argv[1], "deep-stacks")) deep_stacks();
  else if (!strcmp(argv[1], "no-room")) no_room_for_threads();
  else if (!strcmp(argv[1], "late-inner-loop")) on_every_worker(late_inner_loop);
  else CHECK(!"the argument names a check");
}
