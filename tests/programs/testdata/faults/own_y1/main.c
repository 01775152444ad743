// ISO C: the program has a function y1 of its own, in another file, which keeps state.
// flags: -O2 -std=c17
#include <stdio.h>
#define N 1000000
double y1(double t);
double out[N];
int main(void) {
  for (int i = 0; i < N; i++) out[i] = y1(i);
  printf("%.17g %.17g\n", out[N / 2], out[N - 1]);
}
