// A signal handler starts no thread, since it may have interrupted malloc. Other code still does.
#include "process.h"

#include <signal.h>

void (*volatile release)(void *);

static void run_loop(int number) {
  signal(number, SIG_DFL); // so that only its frame shows that this is a handler
  static char marks[100000];
  char before = marks[0];
  parallel_for(mark, marks, sizeof marks, 0);
  CHECK(marks[0] == before + 1 && marks[sizeof marks - 1] == before + 1);
}

static void first_in_handler(void) {
  static char stack[64 << 10];
  CHECK(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL));
  const int flags[] = {0, SA_NODEFER | SA_RESETHAND, SA_SIGINFO, SA_ONSTACK};
  int threads = thread_count();
  for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = run_loop, .sa_flags = flags[i]}, NULL);
    raise(SIGUSR1);
    CHECK(thread_count() == threads);
    usleep(11000); // until the runtime would try again
  }
  on_every_worker(nothing);
}

static void handler_installed(void) {
  release = free;
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = run_loop, .sa_flags = SA_NODEFER}, NULL);
  on_every_worker(nothing);
  raise(SIGUSR1);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  return run_named((struct check[]){{"first-in-handler", first_in_handler}, {"handler-installed", handler_installed}, {0}}, argv);
}
