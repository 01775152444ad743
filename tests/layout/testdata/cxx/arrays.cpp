// Arrays from new[] and aligned_alloc, in functions that have handlers and clean-ups.
// flags: -ffp-contract=off
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <new>

struct Body {
  double x, v, mass, spin[3];
  int id;
};

struct Preset {
  double x = 1, v = 0.5, mass = 3;
  char kind = 'p';
};

struct alignas(64) Line {
  double x, v;
  long id;
};

struct Loud {
  double x = 1, v = 2, mass = 3;
  ~Loud() { x < 0 && puts("negative"); }
};

struct Guard {
  ~Guard() { puts("left"); }
};

#define KERNEL __attribute__((noinline)) static

KERNEL double cleared(long n) {
  Body *bodies = new Body[n](); // remark: weft-heap-sra
  for (long i = 0; i < n; i++) bodies[i].v = i, bodies[i].id = i % 5;
  if (n > 3) memmove(bodies + 1, bodies, (n - 2) * sizeof(Body));
  double sum = 0;
  for (Body *b = bodies; b != bodies + n; b++) sum += b->x + b->v * b->id;
  delete[] bodies;
  return sum;
}

KERNEL double constructed(long n) {
  Guard guard;
  Preset *list = new Preset[n]; // remark: weft-heap-sra
  for (long i = 0; i < n; i++) list[i].x += i * list[i].v;
  double sum = n ? list[n / 2].x + list[n - 1].kind : 0;
  delete[] list;
  return sum;
}

KERNEL double owned(long n) {
  auto bodies = std::make_unique<Body[]>(n); // remark: weft-heap-sra
  for (long i = 0; i < n; i++) bodies[i].mass = i;
  double sum = 0;
  for (long i = 0; i < n; i++) sum += bodies[i].mass + bodies[i].id;
  return sum;
}

KERNEL double overaligned(long n) {
  Line *lines = new Line[n]; // remark: weft-heap-sra
  for (long i = 0; i < n; i++) lines[i] = {i * 0.5, 2, i};
  double sum = 0;
  for (long i = 0; i < n; i++) sum += lines[i].x * lines[i].v - lines[i].id;
  delete[] lines;
  return sum;
}

KERNEL double aligned(long n) {
  volatile size_t alignment = 64;
  auto *lines = (Line *)aligned_alloc(alignment, n * sizeof(Line)); // remark: weft-heap-sra
  if (!lines) return -1;
  for (long i = 0; i < n; i++) lines[i].x = i, lines[i].id = 2 * i;
  double sum = 0;
  for (long i = 0; i < n; i++) sum += lines[i].x + lines[i].id;
  free(lines);
  return sum;
}

KERNEL Body *find(Body *bodies, long n, int id) {
  for (long i = 0; i < n; i++)
    if (bodies[i].id == id) return bodies + i;
  throw id;
}

KERNEL double searched(long n) {
  Body *bodies = new Body[n], *last = nullptr; // remark: weft-heap-sra
  for (long i = 0; i < n; i++) bodies[i].id = 3 * i, bodies[i].x = i;
  for (int id = 0; id < 20; id++) try {
      last = id % 2 ? find(bodies, n, id) : find(bodies, n, 3 * id);
      last->x += id;
    } catch (int missing) {
      if (last) last->x -= missing;
    }
  double result = last ? last->x + (last - bodies) : 0;
  delete[] bodies;
  return result;
}

// The old array must be whole if the new one cannot be had.
KERNEL double regrown(long n) {
  Preset *list = new Preset[n]; // remark: weft-heap-sra
  for (long i = 0; i < n; i++) list[i].v = i;
  try {
    Preset *larger = new Preset[40 * n];
    for (long i = 0; i < n; i++) larger[i] = list[i];
    delete[] list;
    list = larger;
  } catch (const std::bad_alloc &) {
    puts("no room");
  }
  double sum = 0;
  for (long i = 0; i < n; i++) sum += list[i].x + list[i].v;
  delete[] list;
  return sum;
}

KERNEL double destructed(long n) {
  Loud *list = new Loud[n]; // missed: its block holds more than its elements
  for (long i = 0; i < n; i++) list[i].x = i - 1;
  double sum = n ? list[n - 1].x + list[0].v : 0;
  delete[] list;
  return sum;
}

int main() {
  for (auto kernel : {cleared, constructed, owned, overaligned, aligned, searched, regrown, destructed})
    for (long n : {0L, 1L, 2L, 255L, 1024L, 5001L, 1L << 50, (1L << 57) + 1}) try {
        printf("%a\n", kernel(n));
      } catch (const std::bad_alloc &e) {
        puts(e.what());
      }
}
