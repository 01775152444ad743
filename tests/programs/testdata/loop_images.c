// A store of a byte may change anything, so each size and pointer is loaded again after it.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

struct image {
  int width, height;
  unsigned char *pixels;
};

static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

KERNEL void blur(struct image *out, const struct image *in) {
  for (int y = 0; y < in->height; y++) // remark: run-time checks
    for (int x = 0; x < in->width; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in->pixels[clamp(y + dy, 0, in->height - 1) * in->width + clamp(x + dx, 0, in->width - 1)];
      out->pixels[y * out->width + x] = sum / 9;
    }
}

KERNEL void tint(struct image *im) {
  for (int y = 0; y < im->height; y++) // remark: run-time checks
    for (int x = 0; x < im->width; x++) {
      im->pixels[(y * im->width + x) * 3] += 1;
      im->pixels[(y * im->width + x) * 3 + 1] /= 2;
      im->pixels[(y * im->width + x) * 3 + 2] ^= 3;
    }
}

KERNEL void grey(unsigned char *out, const unsigned char *in, size_t width, size_t height) {
  for (size_t y = 0; y < height; y++) // remark: run-time checks
    for (size_t x = 0; x < width; x++, in += 3) *out++ = (in[0] * 77 + in[1] * 150 + in[2] * 29) >> 8;
}

KERNEL void erase(struct image *im) {
  for (int i = 0; i < im->width; i++) im->pixels[i] = 0; // remark: run-time checks
}

int main(void) {
  enum { W = 31, H = 17, SIZE = 3 * W * H };
  struct image a = {hide(W), hide(H), bytes(SIZE)}, b = {hide(W), hide(H), bytes(SIZE)};
  SHOW(blur(&a, &b), a.pixels, SIZE);
  SHOW(blur(&a, &a), a.pixels, SIZE);
  SHOW(tint(&a), a.pixels, SIZE);
  SHOW(grey(b.pixels, a.pixels, W, hide(H)), b.pixels, SIZE);
  SHOW(grey(a.pixels, a.pixels, W, hide(H)), a.pixels, SIZE);
  SHOW(erase(&a), a.pixels, SIZE);
  b.pixels = (unsigned char *)&b;
  erase(&b);
  printf("%d %d\n", b.width, b.height);
}
