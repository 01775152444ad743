// Another file has given rand an array of the program's for its state, and the loop reads that array.
// flags: -O2
#include <stdio.h>
#include <stdlib.h>

extern unsigned generator[2];
void start_generator(void);
static double wave[1 << 18];

int main(void) {
  start_generator();
  unsigned hash = 0;
  for (int i = 0; i < 1000; i++) rand(), hash = hash * 31 + generator[1];
  for (int i = 0; i < 1 << 18; i++) wave[i] = i * 0.5 + hash;
  printf("%u %g\n", hash, wave[hash % 1000]);
}
