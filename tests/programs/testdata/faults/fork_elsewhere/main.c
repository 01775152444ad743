// The handler, the fork and the loop are not in one file.
// flags: -O2
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
extern volatile sig_atomic_t child;
void on_timer(int signal, siginfo_t *info, void *context);
__attribute__((noinline)) unsigned long steps(int n) {
  unsigned long total = 0;
  for (int i = 1; i < n; i++)
    for (unsigned long x = i; x != 1; x = x & 1 ? 3 * x + 1 : x / 2) total++;
  return total;
}
int main(void) {
  static const struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO};
  sigaction(SIGALRM, &action, NULL);
  ualarm(5000, 0);
  volatile int n = 100000;
  unsigned long total;
  do total = steps(n);
  while (child < 0);
  if (child) wait(NULL);
  printf("%lu\n", total);
}
