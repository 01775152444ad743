// A timer's handler takes a snapshot by forking, and the child finishes the loop too.
// flags: -O2
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#define N 20000
static volatile sig_atomic_t child = -1;
static void snapshot(int signal) { child = fork(); }
unsigned result[N];
__attribute__((noinline)) void search(int rounds) {
  for (int i = 0; i < N; i++) {
    unsigned x = i + 1;
    for (int k = 0; k < rounds; k++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
    result[i] = x;
  }
}
int main(void) {
  signal(SIGALRM, snapshot);
  ualarm(5000, 0);
  while (child < 0) search(1000);
  unsigned all = 0;
  for (int i = 0; i < N; i++) all = all * 31 + result[i];
  if (child) wait(NULL);
  printf("%u\n", all);
}
