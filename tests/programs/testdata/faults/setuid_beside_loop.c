// One thread keeps setting the user id, which involves all the others, while workers are being started.
// The program also has a use of its own for a name of Linux's.
// flags: -O2 -pthread
// check: parallel
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#define N 100000
char sysinfo[] = "checksum";
static atomic_int rounds, done;
static void *drop_privileges(void *unused) {
  while (!done) rounds += setuid(getuid()) == 0;
  return unused;
}
unsigned result[N];
__attribute__((noinline)) void search(void) {
  for (int i = 0; i < N; i++) {
    unsigned x = i + 1;
    for (int k = 0; k < 50; k++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
    result[i] = x;
  }
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, drop_privileges, NULL);
  while (rounds < 10) {}
  search();
  done = 1;
  pthread_join(thread, NULL);
  printf("%s %u\n", sysinfo, result[N - 1]);
}
