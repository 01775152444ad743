// One allocation changes its type in place: shorts are widened from the back, and pairs become halves.
// The same loops run in parallel on separate buffers.
// flags: -O2
// check: parallel
#include <stdio.h>
#include <stdlib.h>
struct wide { double x, y; };
struct narrow { float x, y; };
__attribute__((noinline)) void widen(long *to, const short *from, int n) {
  for (int i = n - 1; i >= 0; i--) to[i] = from[i] * 3; // remark: run-time checks
}
__attribute__((noinline)) void halve(struct narrow *to, const struct wide *from, int n) {
  for (int i = 0; i < n; i++) { // remark: run-time checks
    double x = from[i].x, y = from[i].y;
    to[i].x = x + y, to[i].y = x - y;
  }
}
__attribute__((noinline)) void gather(float *to, const double *from, const int *index, int n) {
  for (int i = 0; i < n; i++) to[i] = from[index[i]]; // remark: run-time checks
}
int main(int argc, char **argv) {
  int n = 300000, *index = malloc(n * sizeof *index);
  void *buffer = malloc(n * sizeof(struct wide)), *other = malloc(n * sizeof(struct wide));
  for (int apart = 0; apart < 2; apart++) {
    void *out = apart ? other : buffer;
    unsigned long sum = 0;
    for (int i = 0; i < n; i++) ((short *)buffer)[i] = i % 999;
    widen(out, buffer, n);
    for (int i = 0; i < n; i++) sum = sum * 31 + ((long *)out)[i];
    for (int i = 0; i < n; i++) ((struct wide *)buffer)[i] = (struct wide){i % 77 + 9, i % 5};
    halve(out, buffer, n);
    for (int i = 0; i < n; i++) sum = sum * 31 + (long)((struct narrow *)out)[i].y;
    for (int i = 0; i < n; i++) ((double *)buffer)[i] = i, index[i] = i + i % 2 * (i < n - 1);
    gather(out, buffer, index, n);
    for (int i = 0; i < n; i++) sum = sum * 31 + (long)((float *)out)[i];
    printf("%lu\n", sum);
  }
}
