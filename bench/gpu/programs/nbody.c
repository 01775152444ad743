// All-pairs gravity in single precision: bodies at rest gain velocity.
#include "measure.h"

struct body {
  float x, y, z, mass;
};

static inline void pull(int n, const struct body *b, float *velocity) {
  for (int i = 0; i < n; i++) { // hot
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
      float squared = dx * dx + dy * dy + dz * dz + 1e-4f;
      float f = b[j].mass / (squared * sqrtf(squared));
      ax += f * dx;
      ay += f * dy;
      az += f * dz;
    }
    velocity[3 * i] += ax;
    velocity[3 * i + 1] += ay;
    velocity[3 * i + 2] += az;
  }
}

RIVALLED double attract(int rounds, int n, const struct body *bodies, float *velocity) {
  return TIME_ROUNDS(rounds, pull(n, bodies, velocity));
}

int main(int argc, char **argv) {
  int n = SIZE(71, 65536);
  struct body *bodies = zeros(n, sizeof *bodies);
  float *velocity = zeros(3 * n, sizeof *velocity);
  for (int i = 0; i < n; i++) {
    bodies[i].x = uniform();
    bodies[i].y = uniform();
    bodies[i].z = uniform();
    bodies[i].mass = uniform() / n;
  }
  MEASURE((double)n * n, "Gpair/s", attract(ROUNDS(4), n, bodies, velocity));
  PRINT_RESULT(velocity, 3 * n);
}
