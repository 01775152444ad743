// Whether LLVM inlines the calls decides how their constants round, so weft asks it.
// check: parallel
#include "cxx.h"

struct Point {
  float x, y, z;
  float dot(const Point &o) const { return x * o.x + y * o.y + z * o.z; }
};

constexpr Point lights[] = {{0.3f, 0.7f, 0.1f}, {-0.9f, 0.13f, 0.41f}, {0.17f, -0.3f, 0.77f}};

float shade(const Point &p, float power, int bounces) {
  float sum = 0;
  for (const Point &light : lights) sum += light.dot(light) * std::pow(std::fmax(light.dot(p), 0.0f), power);
  return bounces == 0 ? sum : sum + shade({p.y, p.z * 0.3f, p.x}, 2.0f, bounces - 1) * 0.7f;
}

// The second round must leave LLVM its knowledge that an operand is no NaN.
KERNEL double larger(double x, int i) { return std::fmax(x, double(i)); }

int main(int argc, char **) {
  std::printf("%g\n", larger(-0.0 * argc, argc - 1));
  std::vector<float> image(2000 * argc);
  for (std::size_t i = 0; i < image.size(); i++) // remark: runs in parallel
    image[i] = shade({0.1f, i * 0.001f, 0.3f}, 2.0f, 3) + Point{0.1f, 0.3f, float(i)}.dot({0.7f, 0.9f, 0.1f});
  show("image", image);
}
