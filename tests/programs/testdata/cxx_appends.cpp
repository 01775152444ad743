// Results that are added to a container, in order.
// check: parallel
#include "cxx.h"

#include <memory>
#include <stdexcept>

KERNEL void filter(Vector &out, const Vector &in) {
  for (std::size_t i = 0; i < in.size(); i++) { // remark: ahead of what it appends
    double y = std::exp(std::sin(in[i]));
    if (y > 1) out.push_back(y);
  }
}

// It reads what it has just added.
KERNEL void extend(Vector &queue, const double *items, int n) {
  for (int i = 0; i < n; i++) queue.push_back(std::exp(std::sin(items[i]))); // remark: ahead of what it appends
}

struct Pair {
  int i, j;
  double distance;
};

KERNEL std::vector<Pair> close_pairs(const Vector &x, int n) {
  std::vector<Pair> pairs;
  for (int i = 0; i < n; i++) // remark: ahead of what it appends
    for (int j = 0; j < i; j++) {
      double distance = std::cbrt(std::abs(x[i] - x[j]));
      if (distance < 0.3) pairs.push_back({i, j, distance});
    }
  return pairs;
}

KERNEL void both(Vector &values, std::vector<int> &places, const Vector &in, int n) {
  for (int i = 0; i < n; i++) { // remark: ahead of what it appends
    double y = std::exp(std::sin(in[i])) * std::cos(in[i]);
    if (y > 1) values.emplace_back(y), places.push_back(i);
  }
}

KERNEL void limited(Vector &out, const Vector &in) {
  for (double x : in) // missed: not parallelised
    if (std::exp(std::sin(x)) > out.size() / 500.0) out.push_back(x);
}

// A container of the program's own, which refuses to grow for ever.
class Bounded {
public:
  ~Bounded() { delete[] first; }
  void add(double x) {
    if (end == limit) grow(x);
    else *end++ = x;
  }
  Vector values() const { return Vector(first, end); }

private:
  void grow(double x) {
    std::size_t n = end - first;
    if (n > 600) throw std::length_error("full");
    double *room = new double[2 * n + 1];
    for (std::size_t i = 0; i < n; i++) room[i] = first[i];
    room[n] = x;
    delete[] first;
    first = room, end = room + n + 1, limit = room + 2 * n + 1;
  }
  double *first = nullptr, *end = nullptr, *limit = nullptr;
};

KERNEL void fill(Bounded &out, const double *in, int n) {
  for (int i = 0; i < n; i++) out.add(std::exp(std::sin(in[i]))); // remark: ahead of what it appends
}

KERNEL Vector fill_and_catch(const double *in, int n) {
  Bounded out;
  try {
    for (int i = 0; i < n; i++) out.add(std::exp(std::cos(in[i]))); // remark: ahead of what it appends
  } catch (const std::length_error &) {
    std::puts("no room");
  }
  return out.values();
}

int main() {
  Vector in = noise(5003, 6), out;
  TRY(filter(out, in), out);
  TRY(filter(out, in), out);
  out = {1, 2, 3};
  out.reserve(4000);
  TRY(extend(out, out.data(), 3000), out);
  TRY(extend(out, in.data(), 3000), out);
  show("pairs", close_pairs(in, 300));
  std::vector<int> places;
  TRY(both(out, places, in, in.size()), places);
  show("values", out);
  TRY(limited(out = {}, in), out);
  for (int n : {500, 5000}) {
    Bounded bounded;
    TRY(fill(bounded, in.data(), n), bounded.values());
    show("caught", fill_and_catch(in.data(), n));
  }
}
