// Launches particles at random speeds, and lists those that stray far. docs/guide.md makes it faster.
#include "field.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 2000, steps = argc > 2 ? atoi(argv[2]) : 20000;
  for (int i = 0; i < n; i++) {
    double speed = 0.8 + 0.5 * rand() / RAND_MAX;
    double reach = farthest(speed, steps);
    if (reach > 5.3) printf("%d %.17g\n", i, reach);
  }
}
