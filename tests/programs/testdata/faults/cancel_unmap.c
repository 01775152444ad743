// A thread is cancelled in a nest, and the memory that it was writing is unmapped at once.
// flags: -O2
// check: parallel
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#define N 512
static void *relax(void *memory) {
  float(*grid)[N] = memory;
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);
  for (;;)
    for (int i = 0; i < N; i++)
      for (int pass = 0; pass < 50; pass++)
        for (int j = 1; j < N; j++) grid[i][j] = (grid[i][j] + grid[i][j - 1]) / 2 + 1;
}
int main(void) {
  for (int round = 0; round < 5; round++) {
    volatile float *grid = mmap(0, sizeof(float[N][N]), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    void *result;
    pthread_create(&thread, 0, relax, (void *)grid);
    while (!grid[1]) usleep(1000);
    pthread_cancel(thread), pthread_join(thread, &result);
    munmap((void *)grid, sizeof(float[N][N]));
    usleep(2000);
    printf("%d\n", result == PTHREAD_CANCELED);
  }
}
