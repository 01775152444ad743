/* Any thread may run the tasks, and the threads beside it are left alone. */
#include <cilk/cilk.h>
#include <pthread.h>
#include <stdlib.h>

static int shared, apart[2][100];

static void *busy(void *row) {
  for (int i = 0; i < 10000; i++) {
    int *block = malloc(sizeof *block);
    ((int *)row)[i % 100] += *block = i;
    free(block);
  }
  return NULL;
}

static void *spawning(void *row) {
  cilk_for (int i = 0; i < 10000; i++) shared = i; // race
  return row;
}

int main(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, busy, apart[0]);
  pthread_create(&threads[1], NULL, spawning, NULL);
  busy(apart[1]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
