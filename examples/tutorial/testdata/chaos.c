// Two orbits of the logistic map. Neither loop can run in parallel, but they can run side by side.
#include <stdio.h>

static double orbit(double x, long steps) {
  for (long i = 0; i < steps; i++) x = 3.9 * x * (1 - x);
  return x;
}

int main(int argc, char **argv) {
  long steps = 20000000 * argc;
  double gap = orbit(0.5, steps) - orbit(0.5000001, steps);
  double chained = orbit(orbit(0.25, argc), argc);
  printf("%a %a\n", gap, chained);
}
