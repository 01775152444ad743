// Loops run in a child that is forked while workers are busy, and in a signal handler.
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool stop;

static void *keep_busy(void *unused) {
  while (!stop) check_each_runs_once(5000, 0);
  return unused;
}

static void nothing(uint64_t i) { (void)i; }

static void check_forks(void) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, keep_busy, NULL));
  for (int round = 0; round < 3; round++) {
    check_each_runs_once(5000, 0);
    pid_t child = fork();
    if (!child) {
      check_each_runs_once(100000, 0);
#ifndef OPENMP
      on_every_worker(nothing);
#endif
      _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  }
  stop = true;
  pthread_join(thread, NULL);
  on_every_worker(nothing);
}

#ifndef OPENMP
static atomic_int handled;

static void handle(int signal) {
  (void)signal;
  char marks[200] = {0};
  parallel_for(mark, marks, sizeof marks, 0);
  CHECK(marks[0] == 1 && !memcmp(marks, marks + 1, sizeof marks - 1));
  handled++;
}

static void check_handlers(void) {
  signal(SIGALRM, handle);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  static char marks[300];
  while (handled < 200) parallel_for(mark, marks, sizeof marks, 0);
  signal(SIGALRM, SIG_IGN);
}
#endif

int main(void) {
  check_forks();
#ifndef OPENMP
  check_handlers();
#endif
}
