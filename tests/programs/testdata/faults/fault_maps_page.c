// Pages are filled on first touch by a handler, which numbers them in the order of the faults.
// flags: -O2
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#define N (1 << 20)
static volatile long page_size, faults;
static void fill(int signal, siginfo_t *info, void *context) {
  int *page = (int *)((uintptr_t)info->si_addr & -page_size);
  mprotect(page, page_size, PROT_READ | PROT_WRITE);
  long number = ++faults;
  for (long i = 0; i < page_size / 4; i++) page[i] = number;
}
__attribute__((noinline)) void mix(unsigned *restrict out, const int *restrict in) {
  for (int i = 0; i < N; i++) {
    unsigned x = in[i] + i;
    for (int k = 0; k < 20; k++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
    out[i] = x;
  }
}
unsigned out[N];
int main(void) {
  page_size = sysconf(_SC_PAGESIZE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = fill, .sa_flags = SA_SIGINFO}, NULL);
  mix(out, mmap(NULL, N * sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  unsigned all = 0;
  for (int i = 0; i < N; i++) all = all * 31 + out[i];
  printf("%ld %u\n", faults, all);
}
