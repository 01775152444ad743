// The series for expf raises no flag in idle lanes or far from zero, even if weft cannot see that the program reads flags.
// flags: -fweft-disable=parallelize
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

static float x[4000], y[4000];

__attribute__((noinline)) static void powers(int n) {
  for (int i = 0; i < n; i++) y[i] = x[i] > 80 ? 0 : expf(x[i]);
}

int main(int argc, char **argv) {
  int (*raised)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "fetestexcept");
  for (int i = 0; i < 4000; i++) x[i] = i % 3 ? i : -i;
  powers(3000 + argc);
  printf("%a %d\n", y[9], raised(FE_INVALID | FE_OVERFLOW));
}
