// Chooses a palette for an image by Lloyd's algorithm, with structs of colours.
#include <cstdio>
#include <vector>

struct Colour {
  float r, g, b;
  float distance(const Colour &o) const { return (r - o.r) * (r - o.r) + (g - o.g) * (g - o.g) + (b - o.b) * (b - o.b); }
};

static size_t nearest(const Colour &c, const std::vector<Colour> &palette) {
  size_t best = 0;
  float least = c.distance(palette[0]);
  for (size_t k = 1; k < palette.size(); k++)
    if (float d = c.distance(palette[k]); d < least) least = d, best = k;
  return best;
}

int main(int argc, char **) {
  std::vector<Colour> image(argc > 1 ? 999 : 400000), palette(argc > 1 ? 9 : 128);
  unsigned state = 1;
  auto next = [&] { return float((state = state * 1103515245 + 12345) >> 16 & 255); };
  for (Colour &c : image) c = {next(), next(), next()};
  for (Colour &c : palette) c = {next(), next(), next()};
  std::vector<size_t> choice(image.size());
  for (int round = 0; round < 10; round++) {
    for (size_t i = 0; i < image.size(); i++) choice[i] = nearest(image[i], palette);
    std::vector<Colour> sums(palette.size());
    std::vector<int> counts(palette.size());
    for (size_t i = 0; i < image.size(); i++) {
      Colour &sum = sums[choice[i]];
      sum.r += image[i].r, sum.g += image[i].g, sum.b += image[i].b, counts[choice[i]]++;
    }
    for (size_t k = 0; k < palette.size(); k++)
      if (counts[k]) palette[k] = {sums[k].r / counts[k], sums[k].g / counts[k], sums[k].b / counts[k]};
  }
  for (size_t k = 0; k < palette.size(); k += 8) std::printf("%a %a %a\n", palette[k].r, palette[k].g, palette[k].b);
}
