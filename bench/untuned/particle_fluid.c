// Density and pressure forces of smoothed particles, from fixed lists of neighbours and with a cut-off.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST 64

struct particle {
  float x, y, vx, vy, density;
  int count, near[MOST];
};

static void step(struct particle *p, int n, float h) {
  for (int i = 0; i < n; i++) {
    float density = 1;
    for (int k = 0; k < p[i].count; k++) {
      const struct particle *q = &p[p[i].near[k]];
      float dx = q->x - p[i].x, dy = q->y - p[i].y, gap = h * h - dx * dx - dy * dy;
      if (gap > 0) density += gap * gap * gap * 1e-3f;
    }
    p[i].density = density;
  }
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0;
    for (int k = 0; k < p[i].count; k++) {
      const struct particle *q = &p[p[i].near[k]];
      float dx = q->x - p[i].x, dy = q->y - p[i].y, r = sqrtf(dx * dx + dy * dy);
      if (r >= h || r == 0) continue;
      float push = (p[i].density + q->density) / q->density * (h - r) * (h - r) / r;
      ax -= push * dx, ay -= push * dy;
    }
    p[i].vx += 1e-4f * ax, p[i].vy += 1e-4f * ay;
  }
  for (int i = 0; i < n; i++) p[i].x += 0.01f * p[i].vx, p[i].y += 0.01f * p[i].vy;
}

int main(int argc, char **argv) {
  (void)argv; // any argument asks for the small size
  int side = argc > 1 ? 11 : 130, n = side * side;
  struct particle *p = calloc(n, sizeof *p);
  for (int i = 0; i < n; i++) {
    p[i].x = i % side + rand() % 100 * 0.006f, p[i].y = i / side + rand() % 100 * 0.006f;
    for (int y = i / side - 3; y <= i / side + 3; y++)
      for (int x = i % side - 3; x <= i % side + 3; x++)
        if (x >= 0 && y >= 0 && x < side && y < side && y * side + x != i) p[i].near[p[i].count++] = y * side + x;
  }
  for (int t = 0; t < (argc > 1 ? 3 : 120); t++) step(p, n, 2.6f);
  printf("%a %a %a\n", p[n / 2].x, p[5].vy, p[n - 1].density);
}
