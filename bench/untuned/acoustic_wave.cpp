// A pressure wave in a layered medium: a fourth-order stencil over three rotating grids, with a source and a receiver.
#include <cmath>
#include <cstdio>
#include <vector>

class Grid {
 public:
  Grid(int rows, int columns, float value = 0) : columns_(columns), cells_(size_t(rows) * columns, value) {}
  float &operator()(int r, int c) { return cells_[size_t(r) * columns_ + c]; }

 private:
  int columns_;
  std::vector<float> cells_;
};

int main(int argc, char **) {
  const int rows = argc > 1 ? 41 : 903, columns = argc > 1 ? 53 : 1201, steps = argc > 1 ? 30 : 900;
  Grid before(rows, columns), now(rows, columns), next(rows, columns), speed(rows, columns);
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      speed(r, c) = r < rows / 2 ? 0.09f : 0.16f + 0.00002f * c;
      before(r, c) = now(r, c) = 0.001f * ((r * 7 + c * 3) % 11 + 1);
    }
  double heard = 0;
  for (int t = 0; t < steps; t++) {
    for (int r = 2; r < rows - 2; r++)
      for (int c = 2; c < columns - 2; c++) {
        float near = now(r - 1, c) + now(r + 1, c) + now(r, c - 1) + now(r, c + 1);
        float far = now(r - 2, c) + now(r + 2, c) + now(r, c - 2) + now(r, c + 2);
        next(r, c) = 2 * now(r, c) - before(r, c) + speed(r, c) * (4.f / 3 * near - far / 12 - 5 * now(r, c));
      }
    next(rows / 3, columns / 2) += float(t % 40 - 20) / 400;
    heard += std::fabs(next(rows / 4, columns / 3));
    std::swap(before, now);
    std::swap(now, next);
  }
  std::printf("%a %a\n", heard, now(rows / 2, columns / 2));
}
