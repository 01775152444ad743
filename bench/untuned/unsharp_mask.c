// Sharpens an RGBA photograph against a separable blur of a radius that is given at run time.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int width, height;
  uint8_t *pixels;
} Image;

static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

static void blur(const Image *in, Image *out, const int *taps, int radius, int dx, int dy) {
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      for (int c = 0; c < 4; c++) {
        int sum = 0, weight = 0;
        for (int k = -radius; k <= radius; k++) {
          int sx = clamp(x + k * dx, 0, in->width - 1), sy = clamp(y + k * dy, 0, in->height - 1);
          sum += taps[k + radius] * in->pixels[(sy * in->width + sx) * 4 + c];
          weight += taps[k + radius];
        }
        out->pixels[(y * in->width + x) * 4 + c] = (sum + weight / 2) / weight;
      }
}

int main(int argc, char **argv) {
  (void)argv; // any argument asks for the small size
  int w = argc > 1 ? 39 : 1600, h = argc > 1 ? 21 : 1067, radius = argc > 1 ? 3 : 5 + argc, taps[64], bytes = 4 * w * h;
  Image photo = {w, h, malloc(bytes)}, half = {w, h, malloc(bytes)}, soft = {w, h, malloc(bytes)};
  for (int i = 0; i < bytes; i++) photo.pixels[i] = (uint8_t)(i / 4 % w + (i * 2654435761u >> 27));
  for (int k = -radius; k <= radius; k++) taps[k + radius] = radius + 1 - abs(k);
  for (int pass = 0; pass < 3; pass++) {
    blur(&photo, &half, taps, radius, 1, 0);
    blur(&half, &soft, taps, radius, 0, 1);
    for (int i = 0; i < bytes; i++) photo.pixels[i] = clamp(photo.pixels[i] + (photo.pixels[i] - soft.pixels[i]) / 2, 0, 255);
  }
  uint32_t sum = 0;
  for (int i = 0; i < bytes; i++) sum += photo.pixels[i] * (i % 251u);
  printf("%u\n", sum);
}
