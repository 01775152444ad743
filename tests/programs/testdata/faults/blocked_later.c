// After a loop has started the workers, the program blocks SIGPIPE in order to collect it.
// flags: -O2
// check: parallel
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#define N 100000
unsigned result[N];
__attribute__((noinline)) void search(void) {
  for (int i = 0; i < N; i++) {
    unsigned x = i + 1;
    for (int k = 0; k < 50; k++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
    result[i] = x;
  }
}
int main(void) {
  search();
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGPIPE);
  search();
  int signal;
  sigwait(&set, &signal);
  printf("%d %u\n", signal, result[N - 1]);
}
