// Each iteration fills a scratch array, whose last element picks the row whose address is stored.
// flags: -O2
#include <stdio.h>
#define N 60000
long key[3], table[7][4], *chosen[N];
int main(void) {
  for (long i = 0; i < N; i++) {
    for (int j = 0; j < 3; j++) {
      long rest = i * (j + 2);
      while (rest > 6) rest = rest / 7 + rest % 7;
      key[j] = rest;
    }
    chosen[i] = &table[key[2]][i % 4];
  }
  long sum = 0;
  for (int i = 0; i < N; i++) sum = (sum * 3 + (chosen[i] - table[0])) % 1000003;
  printf("%ld\n", sum);
}
