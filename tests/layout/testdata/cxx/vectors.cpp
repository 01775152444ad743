// Vectors of plain structs, made, grown, copied and walked in the usual ways.
// flags: -ffp-contract=off
#include <cstdio>
#include <stdexcept>
#include <vector>

struct Body {
  double x, v, mass, spin[3];
  int id;
};

struct Preset {
  double x = 1, v = 0.5, mass = 3, charge = -1;
  char kind = 'p';
};

#define KERNEL __attribute__((noinline)) static

KERNEL double sized(int n) {
  std::vector<Body> bodies(n); // remark: weft-heap-sra
  for (int i = 0; i < n; i++) bodies[i].v = i % 7, bodies[i].id = i;
  for (int step = 0; step < 9; step++)
    for (auto &b : bodies) b.x += b.v;
  double sum = bodies.empty();
  for (size_t i = 0; i < bodies.size(); i++) sum += bodies[i].x * bodies[i].id + bodies[i].mass;
  return sum + bodies.capacity();
}

KERNEL double filled(int n) {
  std::vector<Body> bodies(n, Body{1, 2, 3, {4, 5, 6}, 7}); // remark: weft-heap-sra
  for (int i = 0; i < n; i++) bodies[i].x += bodies[i].spin[i % 3];
  double sum = 0;
  for (auto b = bodies.rbegin(); b != bodies.rend(); ++b) sum = sum / 2 + b->x + b->id;
  return n ? sum + bodies.front().v + bodies.back().mass : sum;
}

KERNEL double grown(int n) {
  std::vector<Preset> list;
  for (int i = 0; i < n; i++) list.push_back({i * 0.25, 1.0 / (i + 1)}); // remark: weft-heap-sra
  for (size_t i = 0; i < list.size(); i++) list[i].x += list[i].v;
  double sum = list.capacity();
  for (const Preset &p : list) sum += p.x + p.kind;
  return sum;
}

KERNEL double resized(int n) {
  std::vector<Preset> list(n); // remark: weft-heap-sra
  for (int i = 0; i < n; i++) list[i].x = i;
  list.resize(3 * n + 1);
  list.pop_back();
  double sum = 0;
  for (size_t i = 0; i < list.size(); i++) sum += list[i].x * list[i].charge;
  return sum;
}

KERNEL double copied(int n) {
  std::vector<Preset> first(n); // remark: weft-heap-sra
  for (int i = 0; i < n; i++) first[i].v = i;
  std::vector<Preset> second = first;
  double sum = 0;
  for (int i = 0; i < n; i++) sum += second[i].v + first[i].x;
  return sum;
}

KERNEL double checked(int n) {
  std::vector<Body> bodies(n); // remark: weft-heap-sra
  try {
    for (int i = 0; i < 300; i++) bodies.at(i).x = i;
  } catch (const std::out_of_range &e) {
    puts(e.what());
  }
  double sum = 0;
  for (int i = 0; i < n; i++) sum += bodies[i].x + bodies[i].v;
  return sum;
}

static void drift(std::vector<Body> &bodies, double dt) {
  for (Body &b : bodies) b.x += dt * b.v;
}

KERNEL double passed(int n) {
  std::vector<Body> bodies(n); // remark: weft-heap-sra
  for (int i = 0; i < n; i++) bodies[i].v = i;
  for (int step = 0; step < 5; step++) drift(bodies, step), printf("%g ", n ? bodies[n / 2].x : 0);
  return bodies.size();
}

KERNEL double written(int n) {
  std::vector<Body> bodies(n);
  for (int i = 0; i < n; i++) bodies[i].id = 'a' + i % 26;
  if (n) fwrite(&bodies.data()[n - 1].id, 1, 1, stdout); // missed: it is passed to 'fwrite'
  return n ? bodies[0].x : 0;
}

int main() {
  for (auto kernel : {sized, filled, grown, resized, copied, checked, passed, written})
    for (int n : {0, 1, 2, 255, 1024, 5001}) printf("%a\n", kernel(n));
  try {
    sized(-1);
  } catch (const std::length_error &) {
    puts("too long");
  }
}
