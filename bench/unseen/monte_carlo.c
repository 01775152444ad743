// Monte Carlo transport of photons through a scattering slab, with a seed for each photon.
#include <math.h>

#include "../kernels/kernel.h"

#define BINS 32

// SplitMix64, as a double in (0, 1).
static double draw(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return ((z ^ z >> 31) >> 12) * 0x1p-52 + 0x1p-53;
}

int main(int argc, char **argv) {
  int photons = SIZE(1001, 3000000);
  double thickness = 5, albedo = 0.95, total_path = 0;
  long reflected = 0, transmitted = 0, absorbed[BINS] = {0};

  for (int p = 0; p < photons; p++) {
    uint64_t state = 12345 + 1000003ull * p;
    double depth = 0, mu = 1, path = 0;
    for (;;) {
      double step = -log(draw(&state));
      depth += mu * step;
      path += step;
      if (depth < 0) {
        reflected++;
        break;
      }
      if (depth >= thickness) {
        transmitted++;
        break;
      }
      if (draw(&state) > albedo) {
        absorbed[(int)(depth / thickness * BINS)]++;
        break;
      }
      mu = 2 * draw(&state) - 1;
    }
    total_path += path;
  }

  printf("reflected %ld, transmitted %ld, mean path %a\n", reflected, transmitted, total_path / photons);
  print_hash("absorbed", absorbed, sizeof absorbed);
}
