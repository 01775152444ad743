// Time loops whose buffers trade places, in locals, globals and fields, with steps that print.
// check: parallel
#include "loops.h"

KERNEL double *heat(double *now, double *next, int n, int steps) {
  for (int t = 0; t < steps; t++) { // remark: unrolled by 2 // remark: tiled
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) next[i * n + j] = (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j + 1] + t) / 4;
    double *old = now;
    now = next, next = old;
  }
  return now;
}

KERNEL void wave(double *before, double *now, double *next, size_t n, unsigned steps) {
  while (steps--) { // remark: unrolled by 3
    for (size_t i = 1; i + 1 < n; i++) next[i] = (now[i - 1] + now[i + 1] - before[i]) / 2;
    double *old = before;
    before = now, now = next, next = old;
  }
}

double *front, *back;

KERNEL void reported(int n, int steps, int every) {
  for (int t = 1; t <= steps; t++) { // remark: between the steps that do more
    for (int i = 1; i < n - 1; i++) back[i] = (front[i - 1] + front[i + 1]) / 2 + 1;
    double *old = front;
    front = back, back = old;
    if (t % every == 2 || t == steps - 7) printf("%d %a\n", t, front[n / 2]);
  }
}

struct field { int n; double *now, *next; };

KERNEL void fields(struct field *f, uint8_t steps) {
  for (uint8_t t = 0; t < steps; t++) { // remark: unrolled by 2
    double *old = f->now;
    f->now = f->next, f->next = old;
    for (int i = 1; i < f->n - 1; i++) f->now[i] = (f->next[i - 1] + f->next[i + 1]) / 2 + 1;
  }
}

// A torus cannot be tiled in time, so its steps stay as they are.
KERNEL void ring(double *now, double *next, int n, int steps) {
  for (int t = 0; t < steps; t++) { // missed: not tiled in time
    for (int i = 0; i < n; i++) next[i] = (now[i] + now[(i + 1) % n]) / 2; // remark: runs in parallel
    double *old = now;
    now = next, next = old;
    if (t % 16 == 0) printf("%a\n", now[0]);
  }
}

int main(void) {
  enum { MOST = 75, AREA = MOST * MOST };
  double *a = doubles(3 * AREA), *b = a + AREA, *c = b + AREA;
  static const int sizes[] = {0, 1, 2, 3, MOST}, lengths[] = {0, 1, 2, 5, 6, 7, 71};
  front = a, back = b;
  for (volatile int i = 0; i < 5 * 7; i++) {
    int n = sizes[i % 5], steps = lengths[i / 5];
    struct field f = {n * n, b, c};
    SHOW(printf("%d\n", heat(a, b, n, steps) == a), a, 3 * AREA);
    SHOW(heat(a, a + 1, n, steps), a, 3 * AREA);
    SHOW(wave(a, b, c, n * n, steps), a, 3 * AREA);
    for (volatile int every = 1; every < 40; every *= 3) SHOW(reported(n * n, steps, every), front, AREA);
    SHOW(fields(&f, steps), f.now, AREA);
    SHOW(ring(a, c, n * n, steps), a, 3 * AREA);
  }
}
