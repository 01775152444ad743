// A caller that leaves a loop by a jump, by exit or by being cancelled leaves no worker in it.
#include "process.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

const char weft_rt_uses_signals;

static sigjmp_buf target;
static atomic_ulong progress;
static atomic_uint arrived;
static pthread_t leaver;

static void jump(int signal) { siglongjmp(target, signal); }

static void check_nothing_runs(void) {
  unsigned long before = progress;
  usleep(2000);
  CHECK(progress == before);
}

// Never ends, and raises the signal once all workers are in it.
static void run_for_ever(uint64_t i) {
  (void)i;
  if (++arrived == workers()) pthread_kill(leaver, SIGALRM);
  for (;;) progress++;
}

static void enter_endless_loop(void) {
  arrived = 0;
  leaver = pthread_self();
  on_every_worker(run_for_ever);
}

static void on_bad_call(int signal) { (void)signal, CHECK(!"the runtime's signal reaches the program"); }

static void jump_from_long(void) {
  signal(SIGSYS, on_bad_call);
  signal(SIGALRM, jump);
  for (volatile int round = 0; round < 3; round++) {
    if (!sigsetjmp(target, true)) enter_endless_loop();
    check_nothing_runs();
  }
  on_every_worker(nothing);
  CHECK(signal(SIGSYS, SIG_DFL) == on_bad_call);
}

static void count(void *unused, uint64_t lo, uint64_t hi) { (void)unused, progress += hi - lo; }

static void nest(void *unused, uint64_t lo, uint64_t hi) {
  for (; lo < hi; lo++) parallel_for(count, unused, 50, 1);
}

// The loops are so short that most signals come in the scheduler's own code.
static void jump_often(int rounds, bool alone) {
  signal(SIGALRM, jump);
  for (volatile int round = 0; round < rounds; round++) {
    if (!sigsetjmp(target, true)) {
      parallel_for(count, NULL, 50, 1);
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1 + round * 37 % 300}, NULL);
      for (;;) parallel_for(round % 2 ? nest : count, NULL, 20, 1);
    }
    unsigned long before = progress;
    check_each_runs_once(1000, 0);
    CHECK(!alone || progress == before);
  }
}

static int rounds(void) { return getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 40; }

static void jump_anywhere(void) {
  jump_often(rounds(), true);
  on_every_worker(nothing);
}

static atomic_bool stop;

static void *keep_busy(void *unused) {
  while (!stop) check_each_runs_once(500, 1);
  return unused;
}

static void *nest_for_ever(void *unused) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;) parallel_for(nest, unused, 20, 1);
}

static void *keep_cancelling(void *unused) {
  for (pthread_t thread; !stop; pthread_join(thread, NULL)) {
    CHECK(!pthread_create(&thread, NULL, nest_for_ever, NULL));
    usleep(500);
    pthread_cancel(thread);
  }
  return unused;
}

static void jump_beside_others(void) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old);
  pthread_t busy, cancelling;
  CHECK(!pthread_create(&busy, NULL, keep_busy, NULL) && !pthread_create(&cancelling, NULL, keep_cancelling, NULL));
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  jump_often(rounds(), false);
  stop = true;
  pthread_join(busy, NULL);
  pthread_join(cancelling, NULL);
  check_nothing_runs();
}

// glibc would not tell the runtime of a jump from this stack, which lies above the loop's frames.
static void alternate_stack(void) {
  char stack[64 << 10];
  CHECK(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL));
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = jump, .sa_flags = SA_ONSTACK}, NULL);
  if (!sigsetjmp(target, true)) {
    ualarm(5000, 0);
    parallel_for(nest, NULL, UINT32_MAX, 1);
  }
  check_nothing_runs();
}

static void *be_cancelled(void *unused) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  enter_endless_loop();
  return unused;
}

static void cancel(void) {
  signal(SIGALRM, SIG_IGN);
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, be_cancelled, NULL));
  while (arrived < workers()) sched_yield();
  CHECK(!pthread_cancel(thread) && !pthread_join(thread, NULL));
  check_nothing_runs();
  on_every_worker(nothing);
}

static void quit(int signal) { (void)signal, exit(0); }

static void exit_in_handler(void) {
  signal(SIGALRM, quit);
  on_every_worker(nothing);
  atexit(check_nothing_runs);
  enter_endless_loop();
}

__attribute__((noinline)) static void *leak(void *jumps) {
  CHECK(weft_rt_scratch(3 * MIB));
  if (jumps) raise(SIGALRM);
  return NULL;
}

static void scratch(void) {
  signal(SIGALRM, jump);
  char *held = weft_rt_scratch(3 * MIB);
  *held = 42;
  long before = address_space();
  for (volatile int round = 0; round < 300; round++) {
    if (!sigsetjmp(target, true)) leak(target);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, leak, NULL) && !pthread_join(thread, NULL));
  }
  CHECK(address_space() < before + 100 * MIB && *held == 42);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  return run_named((struct check[]){{"jump-from-long", jump_from_long},
                                    {"jump-anywhere", jump_anywhere},
                                    {"jump-beside-others", jump_beside_others},
                                    {"alternate-stack", alternate_stack},
                                    {"cancel", cancel},
                                    {"exit", exit_in_handler},
                                    {"scratch", scratch},
                                    {0}},
                   argv);
}
