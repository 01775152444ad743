#include <assert.h>
#include <stdlib.h>

void weft(long *a, long n, long bad);

static int expected;

_Noreturn void stop(long why, long n) {
  assert(expected && why == 777 && n == 900);
  exit(0);
}

int main(void) {
  static long a[900];
  weft(a, 900, -1);
  for (long i = 0; i < 900; i++) assert(a[i] == i);
  expected = 1;
  weft(a, 900, 777);
  return 1;
}
