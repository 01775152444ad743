// Workers of a program that collects signals take SIGPIPE if, and only if, their caller does.
#include <cilk/cilk.h>
#include <signal.h>
#include <stdio.h>

static int pipe_is_blocked(void) {
  for (volatile int i = 0; i < 20000; i++) {}
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, SIGPIPE);
}

int main(void) {
  sigset_t set;
  sigpending(&set);
  sigaddset(&set, SIGPIPE);
  for (int round = 0; round < 3; round++) {
    pthread_sigmask(round == 1 ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
    int blocked[256], total = 0;
    cilk_for (int i = 0; i < 128; i++) blocked[i] = pipe_is_blocked();
    for (int i = 128; i < 256; i++) blocked[i] = cilk_spawn pipe_is_blocked();
    cilk_sync;
    for (int i = 0; i < 256; i++) total += blocked[i];
    printf("%d\n", total);
  }
}
