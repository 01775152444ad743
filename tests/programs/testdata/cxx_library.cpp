// The algorithms and small types of the standard library, and its checked indexing.
// check: parallel
// flags: -std=c++20
#include "cxx.h"

#include <algorithm>
#include <array>
#include <complex>
#include <numeric>
#include <span>
#include <tuple>

KERNEL void window(Vector &out, const Vector &in, int n, int width) {
  for (int i = 0; i < n; i++) { // remark: in parallel
    double sum = 0;
    for (int k = std::max(0, i - width); k < std::min(n, i + width); k++) sum += in[k];
    out[i] = std::clamp(sum, 5.0, 30.0);
  }
}

KERNEL Vector extremes(const Vector &in) {
  double least = 1e9;
  int most = 0;
  for (std::size_t i = 0; i < in.size(); i++) { // remark: a reduction of 'least'
    least = std::min(least, std::sin(in[i]));
    most = std::max(most, int(100 * in[i]));
  }
  return {least, double(most)};
}

KERNEL void larger_of(Vector &a, Vector &b) {
  for (std::size_t i = 1; i < a.size(); i++) { // missed: not parallelised
    const double &chosen = std::max(a[i - 1], b[i]);
    b[i] = 0.25;
    a[i] = chosen / 2 + a[i];
  }
}

KERNEL void locate(std::vector<int> &out, const Vector &in, const Vector &knots) {
  for (std::size_t i = 0; i < in.size(); i++) // remark: runs in parallel
    out[i] = std::lower_bound(knots.begin(), knots.end(), in[i]) - knots.begin();
}

KERNEL void median(Vector &out, const Vector &in) {
  for (std::size_t i = 0; i + 9 < in.size(); i++) { // remark: runs in parallel
    std::array<double, 9> near;
    std::copy_n(&in[i], 9, near.begin());
    std::sort(near.begin(), near.end());
    out[i] = near[4];
  }
}

KERNEL void totals(Vector &out, const Table &rows) {
  for (std::size_t i = 0; i < rows.size(); i++) out[i] = std::accumulate(rows[i].begin(), rows[i].end(), 0.0); // remark: runs in parallel
}

static std::tuple<std::complex<double>, int> turn(double x) { return {std::polar(2.0, x), int(x)}; }

KERNEL void small_types(std::span<double> out, std::span<const double> in) {
  for (std::size_t i = 0; i < in.size(); i++) { // remark: runs in parallel
    auto [z, k] = turn(in[i]);
    out[i] = std::abs(z * z / (z + 3.0)) * k;
  }
}

KERNEL void shifted(Vector &out, const Vector &in, std::size_t by) {
  for (std::size_t i = 0; i < out.size(); i++) out.at(i) = std::sqrt(in.at(i + by)); // remark: runs in parallel, with run-time checks
}

KERNEL void gathered(Vector &out, const Vector &in, const std::vector<int> &index) {
  for (std::size_t i = 0; i < index.size(); i++) out.at(i) = std::exp(std::sin(in.at(index[i]))); // remark: runs in parallel
}

KERNEL void deep(std::vector<Table> &cube) {
  for (Table &plane : cube) // remark: runs in parallel
    for (Vector &row : plane)
      for (double &x : row) x = std::exp(-x);
}

int main() {
  Vector in = noise(2003, 2), out(in.size()), other = noise(in.size(), 3), knots = noise(300, 4);
  std::sort(knots.begin(), knots.end());
  std::vector<int> index(in.size());
  TRY(window(out, in, in.size(), 6), out);
  TRY(out = extremes(in), out);
  TRY(larger_of(out = in, other), out);
  TRY(locate(index, in, knots), index);
  TRY(median(out, in), out);
  TRY(median(out, out), out);
  TRY(totals(out, ragged(500)), out);
  TRY(small_types(out, in), out);
  TRY(shifted(out, in, 0), out);
  TRY(shifted(out = other, in, 700), out);
  TRY(gathered(out, in, index), out);
  index[1500] = 5000, index[1800] = -1;
  TRY(gathered(out = other, in, index), out);
  std::vector<Table> cube(40, ragged(3));
  TRY(deep(cube), cube);
}
