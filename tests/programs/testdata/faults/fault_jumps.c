// A mapped file is shorter than its mapping, and the handler of SIGBUS jumps. Once the handler is gone,
// loops are shared again.
// flags: -O2
// check: parallel
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#define N (1 << 20)
static sigjmp_buf truncated;
static void on_fault(int signal) { siglongjmp(truncated, signal); }
unsigned out[N];
__attribute__((noinline)) void digest(const unsigned *restrict in, int n) {
  for (int i = 0; i < n; i++) {
    unsigned x = in[i] + i;
    for (int k = 0; k < 20; k++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;
    out[i] = x;
  }
}
int main(void) {
  int file = fileno(tmpfile());
  if (ftruncate(file, sizeof out / 2)) return 1;
  const unsigned *in = mmap(NULL, sizeof out, PROT_READ, MAP_SHARED, file, 0);
  signal(SIGBUS, on_fault);
  if (!sigsetjmp(truncated, 1)) digest(in, N);
  else printf("truncated after %u\n", out[N / 4]);
  signal(SIGBUS, SIG_DFL);
  digest(in, N / 2);
  printf("%u\n", out[N / 2 - 1]);
}
