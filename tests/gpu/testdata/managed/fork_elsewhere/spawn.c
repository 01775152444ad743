#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int spawn(void) { return fork() == 0; }

void reap(void) {
  int status;
  wait(&status);
  printf("status %d\n", status);
}
