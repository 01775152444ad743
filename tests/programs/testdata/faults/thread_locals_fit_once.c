// A thread's stack holds the two arrays of a loop's body once, but not twice.
// flags: -O2
// check: parallel
#include <pthread.h>
#include <stdio.h>
enum { M = 20000 };
static float out[200];
static void *smooth(void *unused) {
  for (int t = 0; t < 200; t++) { // remark: runs in parallel
    _Alignas(256) float forward[M];
    float backward[M];
    forward[0] = backward[M - 1] = t;
    for (int i = 1; i < M; i++) forward[i] = forward[i - 1] / 2 + (i ^ t);
    for (int i = M - 2; i >= 0; i--) backward[i] = backward[i + 1] / 4 + forward[i];
    out[t] = backward[t * 7] + forward[t];
  }
  return unused;
}
int main(void) {
  pthread_attr_t attr;
  pthread_t thread;
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, 256 << 10);
  pthread_create(&thread, &attr, smooth, 0);
  pthread_join(thread, 0);
  printf("%a %a\n", out[3], out[199]);
}
