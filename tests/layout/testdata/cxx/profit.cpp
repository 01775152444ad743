// The cost model splits these by itself, and the loops over the columns run in parallel.
// check: costs parallel
#include <cstdio>
#include <cstring>
#include <vector>

struct Particle {
  double x, v, mass, charge, history[7];
  long id;
};

#define KERNEL __attribute__((noinline)) static

KERNEL double by_index(long n, int steps) {
  std::vector<Particle> all(n); // remark: weft-heap-sra
  for (long i = 0; i < n; i++) all[i].v = i % 9, all[i].id = i, all[i].history[i % 7] = 1;
  for (int step = 0; step < steps; step++)
    for (size_t i = 0; i < all.size(); i++) all[i].x += all[i].v / (step + 1);
  double sum = 0;
  for (long i = 0; i < n; i++) sum += all[i].x + all[i].mass + all[i].history[i % 5] + all[i].id;
  return sum;
}

KERNEL double by_range(long n, int steps) {
  std::vector<Particle> all(n); // remark: weft-heap-sra
  for (long i = 0; i < n; i++) all[i].v = i % 9, all[i].id = i, all[i].history[i % 7] = 1;
  for (int step = 0; step < steps; step++)
    for (Particle &p : all) p.x += p.v / (step + 1);
  double sum = 0;
  for (long i = 0; i < n; i++) sum += all[i].x + all[i].mass + all[i].history[i % 5] + all[i].id;
  return sum;
}

KERNEL double by_new(long n, int steps) {
  Particle *all = new Particle[n](); // remark: weft-heap-sra
  for (long i = 0; i < n; i++) all[i].v = i % 9, all[i].id = i, all[i].history[i % 7] = 1;
  for (int step = 0; step < steps; step++)
    for (long i = 0; i < n; i++) all[i].x += all[i].v / (step + 1);
  double sum = 0;
  for (long i = 0; i < n; i++) sum += all[i].x + all[i].mass + all[i].history[i % 5] + all[i].id;
  delete[] all;
  return sum;
}

int main(int argc, char **argv) {
  bool small = argc > 1 && strcmp(argv[1], "small") == 0;
  for (auto kernel : {by_index, by_range, by_new}) printf("%a\n", kernel(small ? 20000 : 1 << 20, small ? 20 : 100));
}
