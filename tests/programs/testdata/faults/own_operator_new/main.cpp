// Another file has replaced operator new by one that counts, and the loop reads the count.
// flags: -O2
#include <cstdio>

extern long allocations;
static int *kept[100];
static double ramp[1 << 18];

int main() {
  long sum = 0, before = allocations;
  for (int i = 0; i < 100; i++) kept[i] = new int(i), sum += allocations - before;
  for (int i = 0; i < 1 << 18; i++) ramp[i] = i * 0.5 + *kept[i % 100];
  std::printf("%ld %g\n", sum, ramp[sum]);
}
