// A ray tracer for spheres, with shadows and recursive reflections.
#include <math.h>

#include "../kernels/kernel.h"

typedef struct {
  double x, y, z;
} Vec;

typedef struct {
  Vec centre, colour;
  double radius, mirror;
} Sphere;

static Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec scale(Vec a, double s) { return (Vec){a.x * s, a.y * s, a.z * s}; }
static double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { return scale(a, 1 / sqrt(dot(a, a))); }

static const Sphere *nearest_hit(const Sphere *scene, int n, Vec from, Vec dir, double *distance) {
  const Sphere *hit = NULL;
  *distance = INFINITY;
  for (int i = 0; i < n; i++) {
    Vec to = sub(scene[i].centre, from);
    double b = dot(to, dir), disc = b * b - dot(to, to) + scene[i].radius * scene[i].radius;
    if (disc < 0) continue;
    double t = b - sqrt(disc);
    if (t > 1e-6 && t < *distance) {
      *distance = t;
      hit = &scene[i];
    }
  }
  return hit;
}

static Vec trace(const Sphere *scene, int n, Vec from, Vec dir, int depth) {
  double t;
  const Sphere *s = nearest_hit(scene, n, from, dir, &t);
  if (!s) return (Vec){0.5 - 0.3 * dir.y, 0.7 - 0.2 * dir.y, 0.9};
  Vec p = add(from, scale(dir, t)), normal = unit(sub(p, s->centre)), light = unit(sub((Vec){-20, 30, -10}, p));
  double diffuse = nearest_hit(scene, n, p, light, &t) ? 0 : fmax(0, dot(normal, light));
  Vec colour = scale(s->colour, 0.1 + 0.9 * diffuse);
  if (depth == 0 || s->mirror == 0) return colour;
  Vec reflected = trace(scene, n, p, sub(dir, scale(normal, 2 * dot(dir, normal))), depth - 1);
  return add(scale(colour, 1 - s->mirror), scale(reflected, s->mirror));
}

static unsigned char to_byte(double v) { return 255 * sqrt(fmin(v, 1)); }

void render(const Sphere *scene, int n, int width, int height, unsigned char *image) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      Vec dir = unit((Vec){(x - 0.5 * width) / height, (0.5 * height - y) / height, 1});
      Vec colour = trace(scene, n, (Vec){0, 2, 0}, dir, 4);
      unsigned char *pixel = image + 3 * (y * width + x);
      pixel[0] = to_byte(colour.x);
      pixel[1] = to_byte(colour.y);
      pixel[2] = to_byte(colour.z);
    }
}

int main(int argc, char **argv) {
  int width = SIZE(61, 1280), height = SIZE(37, 720), n = SIZE(9, 80);
  Sphere *scene = malloc(n * sizeof *scene);
  unsigned char *image = malloc(3 * width * height);
  if (!scene || !image) return 1;
  scene[0] = (Sphere){{0, -1000, 0}, {0.6, 0.6, 0.6}, 1000, 0.2};
  for (int i = 1; i < n; i++) {
    double x = 24 * uniform() - 12, z = 6 + 20 * uniform(), radius = 0.3 + uniform(), hue = uniform();
    scene[i] = (Sphere){{x, radius, z}, {hue, 1 - hue, 0.5}, radius, i % 3 ? 0.5 : 0};
  }

  render(scene, n, width, height, image);

  print_hash("image", image, 3 * width * height);
}
