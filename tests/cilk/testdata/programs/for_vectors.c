// Parallel loops with an ordered or a divergent loop inside, which run in vectors.
#include <cilk/cilk.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))

enum { MOST = 5000 };

static unsigned values[MOST], table[64];

typedef struct {
  int size, rounds;
  unsigned char *pixels;
} Image;

static unsigned stir(unsigned x, int rounds) {
  for (int j = 0; j < rounds; j += 1 + table[j] % 2) x = (x ^ x >> 7) + table[j];
  return x;
}

KERNEL void plain(int n, int rounds) {
  cilk_for (int i = 0; i < n; i++) values[i] += stir(i, rounds);
}

KERNEL void downwards(unsigned n, int rounds) {
  cilk_for (unsigned i = n; i > 2; i -= 3) values[i - 1] += stir(i, rounds + i % 3);
}

KERNEL void coarse(int n, int rounds) {
#pragma cilk grainsize 37
  cilk_for (unsigned *p = values; p < values + n; p++) *p = stir(*p, rounds);
}

KERNEL void nested(int n, int rounds) {
  cilk_for (int y = 0; y < n / 70; y++)
    cilk_for (int x = 0; x < 70; x++) {
      if (x == y) continue;
      values[y * 70 + x] += stir(x * y, rounds);
    }
}

// Its stores could change the image's size, as far as types tell.
KERNEL void bytes(Image *image) {
  cilk_for (int i = 0; i < image->size; i++) image->pixels[image->size - 1 - i] += stir(i, image->rounds);
}

int main(void) {
  for (int j = 0; j < 64; j++) table[j] = j * 2654435761u;
  for (volatile int n = 0; n < MOST; n = 2 * n + 1 + n % 3) {
    plain(n, n % 50);
    downwards(n, n % 50);
    coarse(n, n % 50);
    nested(n, n % 50);
    bytes(&(Image){n, n % 50, (unsigned char *)values});
    unsigned hash = 0;
    for (int i = 0; i < MOST; i++) hash = hash * 31 + values[i];
    printf("%d %08x\n", n, hash);
  }
}
