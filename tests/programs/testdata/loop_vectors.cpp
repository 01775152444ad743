// Loops over the standard containers.
// check: parallel
#include <algorithm>
#include <vector>

#include "loops.h"

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

KERNEL void scale(Vector &v, double by) {
  for (double &x : v) x *= by; // remark: runs in parallel
}

KERNEL void neighbours(Vector &out, const Vector &in) {
  for (size_t i = 1; i + 1 < in.size(); i++) out[i] = std::max(in[i - 1], in[i + 1]); // remark: run-time checks
}

KERNEL void multiply(Matrix &c, const Matrix &a, const Matrix &b, int n) {
  for (int i = 0; i < n; i++) // remark: parallel
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j] / 1024;
}

KERNEL void append(Vector &v, int n) {
  for (int i = 0; i < n; i++) v.push_back(i); // missed: not parallelised
}

int main() {
  int n = hide(24);
  double *cells = doubles(n * n);
  Vector u(cells, cells + n * n), v(u.size());
  SHOW(scale(u, 0.5), u.data(), u.size());
  SHOW(neighbours(v, u), v.data(), v.size());
  SHOW(neighbours(v, v), v.data(), v.size());
  SHOW(append(v, n), v.data(), v.size());
  Matrix a(n, Vector(cells, cells + n)), b = a, c = a;
  SHOW(multiply(c, a, b, n), c[n - 1].data(), n);
  SHOW(multiply(a, b, a, n), a[n - 1].data(), n);
}
