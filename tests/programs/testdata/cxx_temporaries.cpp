// Containers that the body of a loop declares.
// check: parallel
#include "cxx.h"

#include <algorithm>
#include <memory>

KERNEL void fixed(Vector &out, const Vector &in, std::size_t n) {
  for (std::size_t i = 0; i < in.size(); i++) { // remark: room for its temporaries
    Vector up(n), down(n, in[i]);
    for (std::size_t k = 1; k < up.size(); k++) up[k] += std::sin(up[k - 1] + in[i]), down[k] -= up[k] * down[k - 1];
    out[i] = down.empty() ? -1 : down.back();
  }
}

KERNEL void raw(Vector &out, const Vector &in, int n) {
  for (std::size_t i = 0; i < in.size(); i++) { // remark: room for its temporaries
    double *terms = new double[n], sum = 0;
    for (int k = 0; k < n; k++) terms[k] = std::exp(-in[i] * k);
    for (int k = 0; k < n; k++) sum += terms[k] * terms[n - 1 - k];
    out[i] = sum;
    delete[] terms;
  }
}

KERNEL void sized_by_data(Vector &out, const std::vector<long> &lengths) {
  for (std::size_t i = 0; i < lengths.size(); i++) { // remark: room for its temporaries
    Vector terms(lengths[i]);
    for (std::size_t k = 1; k < terms.size(); k++) terms[k] = std::cos(terms[k - 1] + i);
    out[i] = terms.empty() ? 0 : terms[terms.size() / 2];
  }
}

KERNEL void medians(Vector &out, const Table &rows) {
  for (std::size_t i = 0; i < rows.size(); i++) { // remark: room for its temporaries
    Vector copy = rows[i];
    std::sort(copy.begin(), copy.end());
    out[i] = copy[copy.size() / 2];
  }
}

static Vector wave(double x, int n) {
  Vector values(n);
  for (int k = 0; k < n; k++) values[k] = std::sin(x * k);
  return values;
}

KERNEL void returned(Vector &out, const Vector &in, int n) {
  for (std::size_t i = 0; i < in.size(); i++) { // remark: room for its temporaries
    Vector values = wave(in[i], n);
    out[i] = values[1] + values.back();
  }
}

KERNEL void kept(Table &out, const Vector &in, int n) {
  for (std::size_t i = 0; i < out.size(); i++) out[i] = wave(in[i], n); // missed: not parallelised
}

KERNEL void carried(Vector &out, const Vector &in, int n) {
  std::unique_ptr<double[]> last(new double[n]());
  for (std::size_t i = 0; i < in.size(); i++) { // missed: not parallelised
    std::unique_ptr<double[]> next(new double[n]);
    for (int k = 0; k < n; k++) next[k] = last[n - 1 - k] + in[i] * k;
    out[i] = next[0];
    last = std::move(next);
  }
}

int main() {
  Vector in = noise(403, 5), out(in.size());
  for (std::size_t n : {std::size_t(0), std::size_t(1), std::size_t(37), std::size_t(1) << 50, ~std::size_t(0)}) {
    TRY(fixed(out, in, n), out);
  }
  for (int n : {0, 21, -1}) {
    TRY(raw(out, in, n), out);
  }
  std::vector<long> lengths(in.size());
  for (std::size_t i = 0; i < lengths.size(); i++) lengths[i] = i * 13 % 50;
  TRY(sized_by_data(out, lengths), out);
  lengths[300] = -1;
  TRY(sized_by_data(out = in, lengths), out);
  lengths[200] = 1L << 50;
  TRY(sized_by_data(out = in, lengths), out);
  TRY(medians(out, ragged(400)), out);
  TRY(returned(out, in, 30), out);
  Table rows(5);
  TRY(kept(rows, in, 30), rows);
  TRY(carried(out, in, 9), out);
}
