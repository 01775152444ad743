// Denoising a grey image: a 3 x 3 median against speckles, then a bilateral filter.
#include <math.h>

#include "../kernels/kernel.h"

static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

void median(const uint8_t *in, uint8_t *out, int width, int height) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      uint8_t window[9];
      int n = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) window[n++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
      for (int i = 1; i < 9; i++) {
        uint8_t v = window[i];
        int j = i;
        for (; j > 0 && window[j - 1] > v; j--) window[j] = window[j - 1];
        window[j] = v;
      }
      out[y * width + x] = window[4];
    }
}

void bilateral(const uint8_t *in, uint8_t *out, int width, int height, int radius, float sigma_space, float sigma_range) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0, norm = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          int v = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)], step = v - in[y * width + x];
          float w = expf(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) - step * step / (2 * sigma_range * sigma_range));
          sum += w * v;
          norm += w;
        }
      out[y * width + x] = sum / norm + 0.5f;
    }
}

int main(int argc, char **argv) {
  int width = SIZE(47, 1280), height = SIZE(29, 960), radius = SIZE(2, 3);
  uint8_t *image = malloc(width * height), *despeckled = malloc(width * height);
  if (!image || !despeckled) return 1;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      image[y * width + x] = uniform() < 0.02 ? 255 : 60 + 100 * ((x / 40 + y / 40) % 2) + 30 * uniform();

  median(image, despeckled, width, height);
  bilateral(despeckled, image, width, height, radius, 2, 25);

  print_hash("image", image, width * height);
}
