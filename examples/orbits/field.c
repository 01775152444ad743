#include "field.h"

#include <math.h>

double farthest(double speed, int steps) {
  double x = 1, y = 0, vx = 0, vy = speed, most = 0;
  for (int t = 0; t < steps; t++) {
    double r = sqrt(x * x + y * y), pull = 1e-3 / (r * r * r);
    vx -= pull * x, vy -= pull * y;
    x += 1e-3 * vx, y += 1e-3 * vy;
    if (r > most) most = r;
  }
  return most;
}
