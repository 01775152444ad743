// Inline functions, members, templates, virtual calls and std::function, beside objects that must be destroyed.
// check: parallel
#include "cxx.h"

#include <functional>
#include <memory>
#include <stdexcept>

KERNEL inline double square(double x) { return x * x + 1; }

template <class T> T depth(T x, int n) { return n == 0 ? x : std::sin(depth(x, n - 1)) + depth(x / 2, n - 1); }

KERNEL double owner(const Vector &in) {
  Vector out(in.size());
  for (std::size_t i = 0; i < in.size(); i++) out[i] = square(in[i]) + depth(in[i], 3); // remark: runs in parallel
  show("owner", out);
  return out.empty() ? 0 : out[0];
}

inline double counted(double x) {
  static double total;
  return total += x;
}

KERNEL void hidden_state(Vector &out, const Vector &in) {
  for (std::size_t i = 0; i < in.size(); i++) out[i] = counted(in[i]); // missed: not parallelised
}

KERNEL inline double root(double x) {
  if (x < 0) throw std::domain_error("negative");
  return x / 3;
}

KERNEL void thrower(Vector &out, const Vector &in) {
  for (std::size_t i = 0; i < in.size(); i++) out[i] = root(in[i]);
}

struct Curve {
  virtual ~Curve() = default;
  virtual double at(double x) const = 0;
};

struct Decay : Curve {
  double rate;
  explicit Decay(double rate) : rate(rate) {}
  double at(double x) const override { return std::exp(-rate * x); }
};

struct Tally : Curve {
  mutable double total = 0;
  double at(double x) const override { return total += x; }
};

KERNEL void sample(double *out, const Vector &in, const Curve &curve) {
  for (std::size_t i = 0; i < in.size(); i++) out[i] = curve.at(in[i]); // remark: runs in parallel, with run-time checks
}

KERNEL void apply(Vector &out, const Vector &in, const std::function<double(double)> &f) {
  for (std::size_t i = 0; i < in.size(); i++) out[i] = f(in[i]); // remark: runs in parallel, with run-time checks
}

struct Noisy {
  int number;
  ~Noisy() { std::printf("~%d\n", number); }
};

static double guarded(double x, int i) {
  if (x > 100) {
    Noisy inner{i};
    throw std::range_error("large");
  }
  return std::log(1 + x * x);
}

KERNEL void cleans_up(Vector &out, const Vector &in) {
  Noisy outer{-1};
  for (std::size_t i = 0; i < in.size(); i++) out[i] = guarded(in[i], i); // remark: runs in parallel
}

KERNEL void catches_inside(Vector &out, const Vector &in) {
  for (std::size_t i = 0; i < in.size(); i++) { // missed: not parallelised
    try {
      out[i] = guarded(in[i], i);
    } catch (const std::range_error &) {
      out[i] = -1;
    }
  }
}

int main() {
  Vector in = noise(3001, 1), out(in.size()), bad = in;
  bad[1700] = -1, bad[2100] = -2, bad[1900] = 200, bad[2900] = 300;
  std::printf("%a\n", owner(in));
  TRY(hidden_state(out, in), out);
  TRY(thrower(out, in), out);
  TRY(thrower(out = in, bad), out);
  TRY(sample(out.data(), in, Decay(0.5)), out);
  TRY(sample(out.data(), in, Tally()), out);
  Decay changed(0.25);
  TRY(sample(&changed.rate, Vector(1, 2.0), changed), Vector{changed.rate});
  double scale = in[0], sum = 0;
  TRY(apply(out, in, [scale](double x) { return std::exp(scale * x); }), out);
  TRY(apply(out, in, [&sum](double x) { return sum += x; }), out);
  TRY(apply(out, in, [&out](double x) { return out[5] + x; }), out);
  TRY(apply(out, in, nullptr), out);
  TRY(cleans_up(out, in), out);
  TRY(cleans_up(out = in, bad), out);
  TRY(catches_inside(out, bad), out);
}
