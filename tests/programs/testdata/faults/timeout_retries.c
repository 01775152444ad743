// Each attempt would take hours, so it times out. Its array is on the stack, which later calls reuse.
// flags: -O2
// check: parallel
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#define N 64
static sigjmp_buf timeout;
static void on_alarm(int signal) { siglongjmp(timeout, signal); }
__attribute__((noinline)) unsigned long attempt(long steps) {
  unsigned long ends[N], all = 0;
  for (int i = 0; i < N; i++) {
    unsigned long x = i + 1;
    for (long k = 0; k < steps; k++) x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    ends[i] = x;
  }
  for (int i = 0; i < N; i++) all = all * 31 + ends[i];
  return all;
}
int main(int argc, char **argv) {
  signal(SIGALRM, on_alarm);
  for (volatile int round = 0; round < 5; round++) {
    if (!sigsetjmp(timeout, 1)) ualarm(3000, 0), printf("%lu\n", attempt((long)argc << 40));
    printf("%lu\n", attempt(20000 + round));
  }
}
