// An exponent that is a constant only by what LLVM deduces: from tests, globals, results and differences.
// flags: -O2
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define KEPT __attribute__((noinline))
enum { N = 50000 };
double x[N], y[N];
static double exponent = 2;

KEPT static void compare(void) {
  int differ = 0;
  for (int i = 0; i < N; i++) differ += y[i] != x[i] * x[i];
  printf("%d differ from x*x\n", differ);
}
KEPT void tested(double e) {
  if (e == 2)
    for (int i = 0; i < N; i++) y[i] = pow(x[i], e);
}
KEPT void reset(void) { exponent = 2; }
KEPT void stored_again(void) {
  for (int i = 0; i < N; i++) y[i] = pow(x[i], exponent);
}
KEPT double two(void) { return puts("two"), 2; }
KEPT void returned(void) {
  double e = two();
  for (int i = 0; i < N; i++) y[i] = pow(x[i], e);
}
void difference(int low, int high) {
  for (int i = 0; i < N; i++) y[i] = pow(x[i], high - low);
}
void length(const char *name) {
  int k = strlen(name);
  for (int i = 0; i < N; i++) y[i] = pow(x[i], k);
}
static void power(double e) {
  for (int i = 0; i < N; i++) y[i] = pow(x[i], e);
}
static void apply(void (*f)(double), double e) { f(e); }
KEPT void through_pointer(void) { apply(power, 2); }
void confined(int m) {
  if (m < 2 || m > 2) return;
  for (int i = 0; i < N; i++) y[i] = pow(x[i], m);
}
KEPT void cleared(void) {
  int *options = calloc(2, sizeof *options), k = options[1] + 2;
  for (int i = 0; i < N; i++) y[i] = pow(x[i], k);
  free(options);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) x[i] = (i + 1) / 7919.0;
  tested(argc + 1), compare();
  reset(), stored_again(), compare();
  returned(), compare();
  difference(argc, argc + 2), compare();
  length("xy"), compare();
  through_pointer(), compare();
  confined(argc + 1), compare();
  cleared(), compare();
}
